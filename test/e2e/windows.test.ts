import { expect, test } from "vitest";
import { EditorWindow } from "../support/editor/editor-window";
import { withEditor } from "../support/editor/with-editor";

const rig = withEditor();
const choice = (question) => ({ decision_id: "confirm", question, options: ["Yes", "No"] });
const windows = {};

test("after three windows reload in another order, unchanged agents still reach their own", async () => {
  const { editor } = rig;
  Object.assign(windows, {
    project: rig.window,
    second: await editor.open("second"),
    third: await editor.open("third"),
  });
  const agents = {};
  for (const name of Object.keys(windows)) {
    agents[name] = await editor.agent(editor.scratch.folder(name, "deep", "inside"));
    expect(await agents[name].call("decision_status")).toMatchObject({ route: "editor", window: name });
  }
  for (const name of ["third", "project", "second"]) await windows[name].reload();

  for (const [name, window] of Object.entries(windows)) {
    const call = agents[name].ask(choice(`For ${name}?`));
    await window.answer(`For ${name}?`, "Yes");
    expect(await call).toMatchObject({ answer: "Yes" });
  }
  await windows.third.page.close();
});

test("the focused window gets one alert that leads to the question, and the new window takes over", async () => {
  const { editor } = rig;
  const { project: here, second: there } = windows;
  await here.reload();
  await there.setFocused(false);
  const agent = await editor.agent(there.folder, {
    name: "claude-code",
    env: { CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS: "0" },
  });
  const call = agent.ask(choice("Over here?"));
  const alert = here.toast("Claude Code has a question in second.");
  await alert.waitFor();
  await expect.poll(() => here.statusBar.textContent()).toContain("1 in other windows");
  expect(await alert.count()).toBe(1);
  expect(await here.tabs.count()).toBe(0);

  await there.formOf("Over here?");
  const opened = editor.browser.waitForEvent("page");
  await alert.getByRole("button", { name: "Go to Window" }).click();
  const page = await opened;
  const arrived = new EditorWindow(editor, page, there.folder);
  await page.locator("iframe.webview.ready").waitFor({ timeout: 90_000 });
  await arrived.formOf("Over here?");
  await there.tabs.waitFor({ state: "detached" });

  await arrived.setFocused(false);
  await there.setFocused(true);
  await page.locator(".tab", { hasText: "Ask User" }).waitFor({ state: "detached" });
  await there.answer("Over here?", "No");
  expect(await call).toMatchObject({ answer: "No" });
});
