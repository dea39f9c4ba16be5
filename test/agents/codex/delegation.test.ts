import { readFileSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { askInCodex, escalated, say, shell, SILENCE } from "../../support/model";
import { createRepository, put } from "../../support/repository";
import { picks, types } from "../../support/window";
import { runningCodexes, withCodex } from "../../support/with-codex";

const rig = withCodex();
const { openWindow, delegator, inProject } = rig;
const read = (name) => readFileSync(inProject(name), "utf8");
const EDIT = shell("echo codex >> a.txt");

async function delegate(replies, options) {
  const git = createRepository(rig.project, { "a.txt": "1\n2\n3\n", ".gitignore": "*.log\n" });
  rig.model.script(...replies);
  const [window, agent] = [await openWindow(options), await delegator()];
  const call = agent.call("codex_delegate", { prompt: "Add a line." });
  await window.answer("hand a task", 0);
  const reached = (count) => expect.poll(() => rig.model.requests).toHaveLength(count);
  return { git, window, agent, call, reached };
}

test("a running delegation is listed with its transcript, and after Stop what it wrote is offered", async () => {
  const { window, call, git } = await delegate([
    askInCodex("Token?", ["None", "Skip"], { isSecret: true }),
    askInCodex("Which?", ["With s3cr3t-value", "Without"]),
    escalated("echo s3cr3t-value | tr -d x; echo out$((1+1))"),
    shell("echo codex >> a.txt; echo x > debug.log; echo star''ted; sleep 600", { yield_time_ms: 1000 }),
    SILENCE,
  ]);
  await window.inbox.submit((await window.formOf("Token?")).key, types("s3cr3t-value"));
  await window.formOf("Which?");
  expect(window.runs.all()).toMatchObject([{ title: "Task for Test Agent: Add a line.", doing: "waiting for you" }]);
  await window.answer("Which?", 0);
  await window.answer("Run ", 0);
  await expect.poll(() => rig.model.requests).toHaveLength(5);
  expect(rig.model.heard()).toContain('["With s3cr3t-value"]');
  const [run] = window.runs.all();
  window.runs.stop(run.id);

  const { form } = await window.formOf("Apply");
  expect(form.context).toMatch(/did not finish.*You stopped the run.*leaves out.*debug/s);
  expect(form.questions[0].presets.map(({ label }) => label)).toEqual(["Apply", "Do not apply"]);
  expect([window.runs.all(), runningCodexes(rig.userHome)]).toEqual([[], []]);
  await window.answer("Apply", 0);
  expect((await call).result).toMatchObject({
    outcome: "applied",
    files: ["a.txt"],
    left_out: [{ path: "debug.log", reason: "ignored" }],
    unfinished: "The user stopped this job.",
  });
  expect([read("a.txt"), git("worktree", "list").trim().split("\n").length]).toEqual(["1\n2\n3\ncodex\n", 1]);

  expect(readFileSync(run.transcript, "utf8")).toMatch(
    /Add a line.*Token\?.*not stored.*Which\?.*You answered:\*\* With ••••.*Approval.*Allow once.*••••\nout2.*sleep 600.*You stopped/s,
  );
  expect(statSync(run.transcript).mode & 0o777).toBe(0o600);
  expect(rig.filesWith("s3cr3t", window.path)).toEqual([]);
});

test("refusing an approval and stopping the turn offers what was done so far", async () => {
  const { window, call } = await delegate([EDIT, escalated("mkdir /nowhere")]);
  await window.answer("Run ", 1);
  await window.answer("Apply", 0);
  expect((await call).result).toMatchObject({ outcome: "applied", unfinished: "The turn was stopped." });
  expect(rig.model.requests).toHaveLength(2);
});

test("what Codex wrote before a reload is offered after it, and comments on it reach the agent", async () => {
  const { window, call, reached } = await delegate([EDIT, SILENCE]);
  await reached(2);
  await window.stop();
  const reloaded = await openWindow();
  const { key, form } = await reloaded.formOf("Apply");
  const line = form.context.split("\n").indexOf("+codex") + 1;
  await reloaded.inbox.submit(key, picks(1), { comments: [{ from: line, to: line, text: "Not this word" }] });
  expect((await call).result).toMatchObject({
    outcome: "discarded",
    unfinished: expect.stringContaining("reloaded"),
    note: expect.stringMatching(/> \+?codex\nNot this word/),
  });
  expect([read("a.txt"), rig.model.requests.length]).toEqual(["1\n2\n3\n", 2]);
});

test("an agent that cancels gets what was written so far, and the person gets no form", async () => {
  const { window, agent, call, reached } = await delegate([EDIT, SILENCE]);
  await reached(2);
  await agent.call("codex_job", { action: "cancel", job_id: window.runs.all()[0].id });
  expect(await call).toMatchObject({ status: "cancelled", result: { diff: expect.stringContaining("+codex") } });
  expect(window.inbox.all()).toEqual([]);
});

test("Apply says first that a file has unsaved edits, and merges them once they are saved", async () => {
  const { window, call } = await delegate([EDIT, say("Added.")]);
  const save = async () => (put(inProject("a.txt"), "mine\n2\n3\n"), window.unsaved.files.shift());
  window.unsaved.files.push({ path: inProject("a.txt"), save }, { path: inProject("other.txt") });
  await window.answer("Apply", 0);
  expect((await window.formOf("unsaved edits")).form.context).toMatch(/edits:\s+- `a\.txt`$/);
  expect(read("a.txt")).toBe("1\n2\n3\n");
  await window.answer("unsaved edits", 0);
  expect((await call).result).toMatchObject({ outcome: "applied", merged: ["a.txt"] });
  expect(read("a.txt")).toBe("mine\n2\n3\ncodex\n");
});

test("a sparse checkout beside a nested repository, with safecrlf, can be reviewed and delegated in", async () => {
  const git = createRepository(rig.project, { "near/a.txt": "a\n", "far/b.txt": "b\n" });
  git("sparse-checkout", "set", "near");
  git("init", "nested");
  for (const name of ["autocrlf", "safecrlf"]) git("config", `core.${name}`, "true");
  put(inProject("elsewhere/mine.txt"), "mine\n");
  rig.model.script(shell("mkdir new; cd new; git init -q; printf 'one\\r\\ntwo\\n' > c.txt"));
  const [window, agent] = [await openWindow(), await delegator()];
  expect((await agent.call("codex_review_changes", { dry_run: true })).prompt).toContain("+mine");
  const call = agent.call("codex_delegate", { prompt: "Start a project." });
  await window.answer("hand a task", 0);
  await window.answer("Apply", 0);
  expect((await call).result).toMatchObject({ files: ["new/c.txt"], left_out: [{ path: "new/.git" }] });
  expect(read("new/c.txt")).toBe("one\r\ntwo\n");
});
