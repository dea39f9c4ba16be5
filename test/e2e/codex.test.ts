import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { askInCodex, patch, say, SILENCE, startModel } from "../support/model";
import { prepareCodex } from "../support/real-agents";
import { createRepository } from "../support/repository";
import { runningCodexes } from "../support/with-codex";
import { withEditor } from "../support/editor/with-editor";

const model = await startModel();
afterAll(model.stop);
const rig = withEditor((editor) => ({ settings: { "askUser.codex.path": prepareCodex(editor.userHome, model) } }));
const plan = (text) => say(`<proposed_plan>\n${text}\n</proposed_plan>`);
const noCodexIsLeft = () => expect.poll(() => runningCodexes(rig.editor.userHome)).toEqual([]);

async function sendPrompt(title, text) {
  const { page, input } = rig.window;
  await page.locator(".quick-input-title", { hasText: title }).waitFor();
  if (text) await input.fill(text);
  await input.press("Enter");
}

async function startPlanning() {
  await rig.window.command("Ask User: Plan with Codex");
  await sendPrompt("Plan with Codex", "Add a greeting");
}

test("a question, a revised plan and an approval lead to the file", async () => {
  const { window } = rig;
  model.script(
    askInCodex("Which language?", ["English", "French"]),
    plan("Write a file."),
    plan("Write hello.txt."),
    patch("*** Add File: hello.txt\n+bonjour"),
  );
  await startPlanning();
  await window.answer("Which language?", "French");
  await window.formOf("this plan?");
  await window.text.fill("name the file");
  await window.answer("this plan?", "Revise it");
  await window.form.locator(".context", { hasText: "Write hello.txt." }).waitFor();
  await window.answer("this plan?", "Implement it");

  await window.formOf("make these changes?");
  expect(await window.form.locator(".permission").textContent()).toContain("Permission request");
  expect(await window.form.locator(".added").textContent()).toBe("+bonjour\n");
  expect(await window.form.locator(".preset .label").allTextContents()).toEqual([
    "Allow once",
    "Allow for this session",
    "Refuse, and stop the turn",
  ]);
  expect(existsSync(join(window.folder, "hello.txt"))).toBe(false);
  await window.answer("make these changes?", "Allow once");
  await window.toast("Codex has finished").waitFor();
  expect(readFileSync(join(window.folder, "hello.txt"), "utf8")).toBe("bonjour\n");
  expect(model.heard()).toMatch(/Add a greeting.*French.*name the file.*Implement the plan/);
  await window.page.locator(".view-line", { hasText: /Write.hello\.txt/ }).waitFor();
  await noCodexIsLeft();
});

test("the transcript opens beside a form, also when the form's group is the active one", async () => {
  const { window, agent } = rig;
  model.script(plan("Nothing to do."));
  await agent.ask({ question: "Still in view?", options: ["Yes", "No"], wait_seconds: 0 });
  await window.formOf("Still in view?");
  await window.pick("No");
  await startPlanning();
  await window.form.getByText("1 of 2").waitFor();
  await window.page.locator(".view-line", { hasText: /Nothing.to.do/ }).waitFor();
  await window.answer("Still in view?", "Yes");
  await window.answer("this plan?", "Stop");
  await noCodexIsLeft();
});

test("cancelling or reloading takes the form down with its reason, and the thread resumes", async () => {
  const { window } = rig;
  model.script(
    askInCodex("Before the cancel?", ["A", "B"]),
    askInCodex("Before the reload?", ["A", "B"]),
    plan("Resumed."),
  );
  await startPlanning();
  await window.formOf("Before the cancel?");
  await window.toast("waiting for you").getByRole("button", { name: "Cancel" }).click();
  await window.form.getByText("Cancelled. You stopped the run.").waitFor();
  await window.toast("The thread is kept").getByRole("button", { name: "Resume" }).click();
  await noCodexIsLeft();
  await sendPrompt("Resume Codex Thread");

  await window.formOf("Before the reload?");
  await window.restartedBy(() => window.command("Developer: Reload Window"));
  await window.toast("cancelled 1 open decision").getByRole("button", { name: "Resume" }).click();
  await noCodexIsLeft();
  await sendPrompt("Resume Codex Thread");
  await window.answer("this plan?", "Stop");
  expect(model.heard()).toContain("Add a greeting");
  await noCodexIsLeft();
});

test("a delegation is allowed, opened in the diff editor and applied, and one cut off by a crash is cleaned up", async () => {
  const { window, editor } = rig;
  const git = createRepository(window.folder, { "a.txt": "old\n" });
  const agent = await editor.agent(window.folder, { flags: ["--codex", "--wait", "150"] });
  model.script(patch("*** Update File: a.txt\n@@\n-old\n+new"), say("Renewed it."), SILENCE);
  const call = agent.call("codex_delegate", { prompt: "Renew it." });
  await window.answer("hand a task to Codex?", "Allow up to 5 calls");
  await window.formOf("Apply Codex's change?");
  await window.press("a.txt");
  await window.page.locator(".monaco-diff-editor .view-line", { hasText: "new" }).waitFor();
  expect(readFileSync(join(window.folder, "a.txt"), "utf8")).toBe("old\n");
  await window.answer("Apply Codex's change?", "Apply");
  expect((await call).result.outcome).toBe("applied");
  expect(readFileSync(join(window.folder, "a.txt"), "utf8")).toBe("new\n");

  const worktrees = () => git("worktree", "list").trim().split("\n").length;
  const doomed = agent.call("codex_delegate", { prompt: "Never ends." });
  await expect.poll(() => model.requests).toHaveLength(3);
  expect(worktrees()).toBe(2);
  await window.killHost();
  expect(await doomed).toMatchObject({ status: "interrupted", error: { code: "job_interrupted" } });
  expect([worktrees(), model.requests.length]).toEqual([1, 3]);
  await noCodexIsLeft();
});
