// The real, interactive agents in a terminal, with the hooks as set-up installs them.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { titleOf } from "../../../src/decisions/form";
import { cardWith } from "../../support/cards";
import { cell, escalated, patch, say, shell, use } from "../../support/model";
import { runClaude, runCli, runProgram } from "../../support/real-agents";
import { codexAtEase, openClaude, openCodex, scriptTurns } from "../../support/terminal";
import { until } from "../../support/until";
import { arrival, picks, types } from "../../support/window";
import { withCodex } from "../../support/with-codex";

const rig = withCodex();
const has = (name) => existsSync(join(rig.project, name));
const bash = (command) => use("Bash", { command, description: "A step" });
const heard = (text) => until(() => rig.model.requests.some((_, at) => rig.model.heard(at).includes(text)), text);
const setUp = async (agent) =>
  expect(await runCli(rig.userHome, ["setup", agent, "--permissions", "--yes"])).toMatchObject({ code: 0 });
const ending = (inbox, { key }) =>
  new Promise((resolve) => inbox.onSaved((decision) => decision.key === key && resolve(decision)));
const notices = (inbox) =>
  inbox
    .all()
    .filter(({ status }) => status === "notice")
    .map(({ form }) => form.context);

const waitingPlan = (inbox) => arrival(inbox, ({ key, form }) => form.kind === "plan" && inbox.isWaitedFor(key));
const writePlan = (content, after) =>
  heard(after).then(() =>
    use("Write", { file_path: /\/[^\s"]*\/plans\/[\w-]+\.md/.exec(rig.model.heard())[0], content }),
  );

async function startCodex(options) {
  rig.configure({ ...options, more: codexAtEase(rig.project) });
  await setUp("codex");
  const { inbox } = await rig.window();
  const terminal = await openCodex(rig.userHome, rig.project, rig.codex);
  rig.afterTest(terminal.close);
  const start = (...replies) => (
    scriptTurns(rig.model, ...replies),
    terminal.say("go on", () => rig.model.requests.length > 0)
  );
  return { inbox, start };
}

async function startClaude(...args) {
  await setUp("claude");
  const window = await rig.window();
  const terminal = await openClaude(rig.userHome, rig.model, rig.project, args);
  rig.afterTest(terminal.close);
  const start = (text, ...replies) => (
    rig.model.script(...replies),
    terminal.say(text, () => rig.model.requests.length > 0)
  );
  return { inbox: window.inbox, terminal, start };
}

test("Claude Code has a command allowed, one refused with a reason, a rule saved and an edit shown as a diff", async () => {
  const { inbox, start } = await startClaude("--permission-mode", "default");
  writeFileSync(join(rig.project, "a.txt"), "one\ntwo\n");
  const file_path = join(rig.project, "a.txt");
  await start(
    "first",
    [say("I have read it all. Now I make a file."), bash("touch allowed")],
    bash("touch refused"),
    [say("Which Python is this?"), bash("python3 -V")],
    use("Read", { file_path }),
    use("Edit", { file_path, old_string: "two", new_string: "three" }),
    say("All **done**."),
  );
  const allowed = await cardWith(inbox, "touch allowed");
  expect(allowed.form.approval).toMatchObject({ folder: rig.project, reason: "Now I make a file." });
  expect(allowed.form.approval.offers[0].label).toBe("Allow once");
  await inbox.submit(allowed.key, picks(0));
  const refused = await cardWith(inbox, "touch refused");
  expect(refused.form.approval.reason).toBe("A step");
  await inbox.decline(refused.key, types("use the staging copy"));
  await heard("use the staging copy");
  expect([has("allowed"), has("refused")]).toEqual([true, false]);

  const ruled = await cardWith(inbox, "python3 -V");
  expect(ruled.form.approval.reason).toBe("Which Python is this?");
  expect(ruled.form.approval.offers[1]).toMatchObject({
    label: expect.stringMatching(/^Always allow Bash\(python3/),
    description: expect.stringContaining("settings.local.json"),
  });
  await inbox.submit(ruled.key, picks(1));
  await inbox.submit((await cardWith(inbox, " one\n-two\n+three")).key, picks(0));
  await expect.poll(() => notices(inbox)).toEqual(["All **done**."]);
  expect(readFileSync(file_path, "utf8")).toBe("one\nthree\n");
  expect(readFileSync(join(rig.project, ".claude", "settings.local.json"), "utf8")).toContain("Bash(python3");

  await start("second", new Promise(() => {}));
  await expect.poll(() => notices(inbox)).toEqual([]);
});

test("Claude Code's form goes away when its terminal says Yes or Esc, or it dies, and a late Submit allows nothing", async () => {
  const { inbox, terminal, start } = await startClaude("--permission-mode", "default");
  const settle = async (text, act) => {
    const decision = await cardWith(inbox, text);
    const ended = ending(inbox, decision);
    await terminal.shows(/Do you want to proceed/);
    act();
    const { reason } = await ended;
    await expect(inbox.submit(decision.key, picks(0))).rejects.toThrow("no longer open");
    return reason;
  };
  // The form must go while the command still runs.
  await start("first", bash("touch yes && until [ -e go ]; do sleep 0.1; done"), bash("touch escaped"));
  expect(await settle("touch yes", () => terminal.press("Enter"))).toBe("It was answered in the terminal.");
  writeFileSync(join(rig.project, "go"), "");
  expect(await settle("touch escaped", () => terminal.press("Escape"))).toMatch(/in the terminal/);
  await start("second", bash("touch dead"));
  expect(await settle("touch dead", () => process.kill(terminal.pid, "SIGKILL"))).toMatch(/ended|interrupted/);
  expect([has("yes"), has("escaped"), has("dead")]).toEqual([true, false, false]);
});

test("Claude Code's own question is answered in the inbox, with only the permission hooks installed", async () => {
  const { inbox, start } = await startClaude("--permission-mode", "default");
  const options = ["Postgres", "SQLite"].map((label) => ({ label, description: `Use ${label}` }));
  await start(
    "first",
    use("AskUserQuestion", { questions: [{ question: "Which store?", header: "Store", options, multiSelect: false }] }),
  );
  const { key, form } = await arrival(inbox, (each) => inbox.isWaitedFor(each.key));
  expect(form).toMatchObject({ kind: "question", questions: [{ text: "Which store?", allowCustom: true }] });
  await inbox.submit(key, picks(1));
  await heard('"Which store?"="SQLite"');
});

test("Claude Code's plan is revised by comments, shows what changed, and is approved into the chosen mode", async () => {
  const { inbox, terminal, start } = await startClaude("--permission-mode", "plan");
  const [first, second] = ["# Plan\n\n1. Add a table\n2. Drop the index\n", "# Plan\n\n1. Add a table\n"];
  const exit = use("ExitPlanMode", {});
  rig.model.script();
  await start("plan it", writePlan(first, "plan it"), exit, writePlan(second, "Not before Friday"), exit);

  const comments = [{ from: 4, to: 4, text: "Not before Friday" }];
  await inbox.decline((await waitingPlan(inbox)).key, [], { comments });
  await heard("> 2. Drop the index");
  const revised = await arrival(inbox, ({ key, revises }) => revises && inbox.isWaitedFor(key));
  expect(revised).toMatchObject({ form: { context: second }, revises: { context: first, comments } });
  const labels = revised.form.questions[0].presets.map(({ label }) => label);
  expect(labels).toEqual([expect.stringMatching(/^Approve/), "Approve, and accept edits"]);
  await inbox.submit(revised.key, [{ picked: [1], text: "mind the backups" }]);
  await heard("User has approved your plan");
  expect(rig.model.heard()).toContain("mind the backups");
  await terminal.shows(/accept edits on/);
});

test("a plan that is approved in auto mode can keep it", async () => {
  const { inbox, terminal, start } = await startClaude("--permission-mode", "auto");
  rig.model.script();
  await start("plan it", use("EnterPlanMode", {}), writePlan("# Plan", "/plans/"), use("ExitPlanMode", {}));
  const { key, form } = await waitingPlan(inbox);
  expect(form.questions[0].presets[0].label).toBe("Approve, and use auto mode");
  await inbox.submit(key, picks(0));
  await heard("User has approved your plan");
  await terminal.shows(/auto mode on/);
});

test("Claude Code's subagent is named, with its own last sentence", async () => {
  const { inbox, terminal } = await startClaude("--permission-mode", "default");
  const task = use("Agent", { description: "Tidy", prompt: "Tidy up", subagent_type: "general-purpose" });
  // The agent and its subagent ask the model side by side.
  const [own, subagents] = [[[say("I delegate."), task]], [[say("I leave a mark."), bash("touch mark")]]];
  rig.model.script().replies = { shift: () => (rig.model.heard().includes("set about it") ? own : subagents).shift() };
  await terminal.say("set about it", () => rig.model.requests.length > 0);
  const { form } = await cardWith(inbox, "touch mark");
  expect(form.approval).toMatchObject({ subagent: "general-purpose", reason: "I leave a mark." });
});

test("Codex's cards name the folder in which each command and patch really lands, and a move", async () => {
  const [a, b] = ["a", "b"].map((name) => rig.scratch.folder("project", name));
  writeFileSync(join(rig.project, "m.txt"), "one\n");
  const inFolder = (workdir) =>
    shell("touch x", { workdir, sandbox_permissions: "require_escalated", justification: "So" });
  const adds = (name) => `apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${name}\n+hi\n*** End Patch\nEOF`;
  const { inbox, start } = await startCodex();
  await start(
    [say("One. Both at once."), inFolder("a"), inFolder(b)],
    shell(adds("p1"), { workdir: a }),
    shell(`cd b && ${adds("p2")}`),
    patch("*** Update File: m.txt\n*** Move to: a/n.txt\n@@\n-one\n+two"),
  );
  const [inA, inB] = [await cardWith(inbox, `In \`${a}\``), await cardWith(inbox, `In \`${b}\``)];
  expect(inA).toMatchObject({ caller: { folder: rig.project }, form: { approval: { reason: "Both at once." } } });
  await inbox.submit(inA.key, picks(0));
  await inbox.decline(inB.key, []);
  const shown = [];
  for (const text of ["p1", "p2", "m.txt"]) {
    const { key, form } = await cardWith(inbox, `\`${text}\``);
    shown.push([titleOf(form), form.approval.folder]);
    await inbox.submit(key, picks(0));
  }
  expect(shown).toEqual([
    ["Create p1", a],
    ["Create p2", b],
    ["Move m.txt to a/n.txt", rig.project],
  ]);
  await expect.poll(() => ["a/x", "b/x", "a/p1", "b/p2", "a/n.txt"].map(has)).toEqual([true, false, true, true, true]);
});

test("from a script, Codex's command has its true folder, and a patch whose folder is unknown says so", async () => {
  const workdir = rig.scratch.folder("project", "a");
  const exec = (args) => cell(`await tools.exec_command(${JSON.stringify({ workdir, ...args })})`);
  const body = (name) => `*** Begin Patch\n*** Add File: ${name}\n+hi\n*** End Patch`;
  const { inbox, start } = await startCodex({ modelName: "gpt-6.3-astra" });
  await start(
    exec({ cmd: "touch x", sandbox_permissions: "require_escalated", justification: "So" }),
    cell(`await tools.apply_patch(${JSON.stringify(body("known"))})`),
    exec({ cmd: `apply_patch <<'EOF'\n${body("unsure")}\nEOF` }),
  );
  const shown = [];
  for (const text of ["touch x", "Create `known`", "Add File: unsure"]) {
    const { key, form } = await cardWith(inbox, text);
    shown.push([form.approval.folder, ...form.approval.marks]);
    await inbox.submit(key, picks(0));
  }
  expect(shown).toEqual([[workdir], [rig.project], [undefined, "unknownFolder"]]);
  await expect.poll(() => ["a/x", "known", "a/unsure"].map(has)).toEqual([true, true, true]);
});

test("Codex has a command allowed, one refused with a reason, a patch shown and one interrupted", async () => {
  rig.configure({ more: codexAtEase(rig.project) });
  await setUp("codex");
  const doctor = async () => (await runCli(rig.userHome, ["doctor"], { cwd: rig.project })).stdout;
  expect(await doctor()).toMatch(/FAIL +Codex .*trust/);
  const { inbox } = await rig.window();
  const terminal = await openCodex(rig.userHome, rig.project, rig.codex);
  rig.afterTest(terminal.close);
  expect(await doctor()).toMatch(/ok +Codex/);
  const start = (text, ...replies) => (
    scriptTurns(rig.model, ...replies),
    terminal.say(text, () => rig.model.requests.length > 0)
  );

  const workdir = rig.scratch.folder("project", "sub");
  const inSub = shell("touch allowed", { workdir, sandbox_permissions: "require_escalated", justification: "Why not" });
  await start(
    "first",
    inSub,
    escalated("touch refused"),
    patch("*** Add File: new.txt\n+hello"),
    say("Finished here."),
  );
  const allowed = await cardWith(inbox, "touch allowed");
  expect(allowed.form.approval).toMatchObject({
    folder: workdir,
    reason: "Why not",
    offers: [{ label: "Allow once" }],
  });
  await inbox.submit(allowed.key, picks(0));
  await inbox.decline((await cardWith(inbox, "touch refused")).key, types("use the staging copy"));
  await heard("use the staging copy");
  await inbox.submit((await cardWith(inbox, "+hello")).key, picks(0));
  await expect.poll(() => notices(inbox)).toEqual(["Finished here."]);

  await start("second", escalated("touch escaped"));
  const escaped = await cardWith(inbox, "touch escaped");
  expect(notices(inbox)).toEqual([]);
  const ended = ending(inbox, escaped);
  terminal.press("Escape");
  await until(() => !inbox.isWaitedFor(escaped.key), "the hook to end");
  await expect(inbox.submit(escaped.key, picks(0))).rejects.toThrow("no longer");
  expect((await ended).reason).toContain("interrupted");

  await start("third", escalated("touch moved"));
  await inbox.dismiss((await cardWith(inbox, "touch moved")).key, "chat");
  await terminal.shows(/Would you like to run/);
  expect(["sub/allowed", "refused", "new.txt", "escaped", "moved"].map(has)).toEqual([true, false, true, false, false]);
  expect(inbox.all()).toEqual([]);
}, 180_000);

test("in `claude -p` and `codex exec` the hooks step aside, and leave no notice", async () => {
  await setUp("claude");
  await setUp("codex");
  const { inbox } = await rig.window();
  const saved = [];
  inbox.onSaved((each) => saved.push(each));
  rig.model.script(bash("touch unattended"));
  expect(
    await runClaude(rig.userHome, rig.model, rig.project, ["-p", "go", "--permission-mode", "default"]),
  ).toMatchObject({ code: 0 });
  rig.model.script(escalated("touch unattended"));
  const exec = ["exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "go"];
  expect(await runProgram(rig.codex, exec, { cwd: rig.project })).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/hook: Stop/),
  });
  expect([has("unattended"), saved]).toEqual([false, []]);
});
