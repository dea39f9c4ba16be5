import { expect, onTestFinished, test } from "vitest";
import { withEditor } from "../support/editor/with-editor";

const rig = withEditor();
const choice = (question) => ({ question, options: ["Yes", "No"] });

test("three windows carry on through the reload and the freeze of the hub's window", async () => {
  const { editor } = rig;
  const windows = [rig.window, await editor.open("second"), await editor.open("third")];
  const agents = new Map(await Promise.all(windows.map(async (each) => [each, await editor.agent(each.folder)])));
  const findHub = async () => windows[(await Promise.all(windows.map((each) => each.isHub()))).indexOf(true)];
  /** Leaves a question open in each window, with something typed in it. */
  const askAll = async (question) => {
    const calls = new Map(windows.map((each) => [each, agents.get(each).ask(choice(question))]));
    for (const window of windows) {
      await window.formOf(question);
      await window.text.fill(`typed in ${window.folder}`);
    }
    return async (window) => {
      await window.answer(question, "Yes");
      expect(await calls.get(window)).toEqual(
        expect.objectContaining({ answer: "Yes", note: `typed in ${window.folder}` }),
      );
      expect(await calls.get(window)).not.toHaveProperty("replayed");
    };
  };
  const othersThan = (hub) => windows.filter((each) => each !== hub);

  const reloading = await findHub();
  const afterReload = await askAll("Through a reload?");
  await reloading.restartedBy(() => reloading.command("Developer: Reload Window"));
  expect(await reloading.isHub()).toBe(false);
  for (const window of windows) await afterReload(window);

  const frozen = await findHub();
  const afterFreeze = await askAll("Through a freeze?");
  const [impatient, patient] = othersThan(frozen);
  await expect.poll(() => patient.statusBar.textContent()).toContain("3 decisions");
  await frozen.page.waitForTimeout(1_000);
  process.kill(frozen.pid, "SIGSTOP");
  onTestFinished(() => process.kill(frozen.pid, "SIGCONT"));
  await impatient.answer("Through a freeze?", "Yes");
  await impatient.form.getByRole("alert").getByText("got no confirmation").waitFor({ timeout: 10_000 });
  await editor.keepPicture(impatient, "frozen-hub");
  await patient.text.fill("typed while the hub is frozen");
  await patient.text.fill(`typed in ${patient.folder}`);
  await expect.poll(async () => (await findHub())?.folder ?? frozen.folder).not.toBe(frozen.folder);
  for (const window of [impatient, patient]) await afterFreeze(window);

  process.kill(frozen.pid, "SIGCONT");
  await expect.poll(() => frozen.statusBar.textContent()).toContain("1 decision");
  await afterFreeze(frozen);
  expect(await frozen.isHub()).toBe(false);
  for (const window of windows) await window.statusBar.waitFor({ state: "hidden" });
});
