// The real Codex outside its daemon, where the hooks that set-up installs serve it.
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hasOwnTerminal } from "../../../src/decisions/caller";
import { titleOf } from "../../../src/decisions/form";
import { cardWith } from "../../support/cards";
import { cell, escalated, patch, say, shell } from "../../support/model";
import { runCli, runProgram } from "../../support/real-agents";
import { sessionOn } from "../../support/sessions";
import { codexAtEase, openCodex, scriptTurns } from "../../support/terminal";
import { until } from "../../support/until";
import { picks, types } from "../../support/window";
import { withCodex } from "../../support/with-codex";

const rig = withCodex();
const has = (name) => existsSync(join(rig.project, name));
const heard = (text) => until(() => rig.model.requests.some((_, at) => rig.model.heard(at).includes(text)), text);
const setUp = async (agent) =>
  expect(await runCli(rig.userHome, ["setup", agent, "--permissions", "--yes"])).toMatchObject({ code: 0 });
const ending = (inbox, { key }) =>
  new Promise((resolve) => inbox.onSaved((decision) => decision.key === key && resolve(decision)));
const ASIDE = { code: 0, stdout: "" };

/** Runs the built hook for a session whose rollout has these rows after its first. */
function hook(event, ...rows) {
  const transcript_path = join(rig.scratch.path, "rollout.jsonl");
  const lines = [{ type: "session_meta", payload: { source: "cli" } }, ...rows].map((row) => JSON.stringify(row));
  writeFileSync(transcript_path, lines.join("\n"));
  const input = JSON.stringify({ session_id: "s", cwd: rig.project, transcript_path, ...event });
  return runCli(rig.userHome, ["hook", "codex", "permissions"], { input });
}
const COMMAND = { hook_event_name: "PermissionRequest", tool_name: "Bash", tool_input: { command: "make" } };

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

test("Codex has a command allowed, one refused with a reason, a patch shown and one interrupted, all in one session", async () => {
  rig.configure({ more: codexAtEase(rig.project) });
  await setUp("codex");
  const doctor = async () => (await runCli(rig.userHome, ["doctor"], { cwd: rig.project })).stdout;
  expect(await doctor()).toMatch(/FAIL +Codex .*trust/);
  const window = await rig.window();
  const [{ inbox }, session] = [window, sessionOn(window)];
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
  const finished = await session.becomes("finished");
  expect(finished).toMatchObject({ state: { summary: "Finished here." }, firstPrompt: "first", isLinked: false });
  expect(finished.whyUnlinked).toContain("outside Codex's shared background server");
  expect(hasOwnTerminal(finished.caller)).toBe(true);

  await start("second", escalated("touch escaped"));
  const escaped = await cardWith(inbox, "touch escaped");
  // A turn that fails fires no hook, so this state must not be believed for ever.
  expect((await session.becomes("working")).trustedUntil).toBeGreaterThan(Date.now());
  const ended = ending(inbox, escaped);
  terminal.press("Escape");
  await until(() => !inbox.isWaitedFor(escaped.key), "the hook to end");
  await expect(inbox.submit(escaped.key, picks(0))).rejects.toThrow("no longer");
  expect((await ended).reason).toContain("interrupted");
  await expect.poll(async () => (await session.events()).at(-1).type).toBe("stopped");

  await start("third", escalated("touch moved"));
  await inbox.dismiss((await cardWith(inbox, "touch moved")).key, "chat");
  await terminal.shows(/Would you like to run/);
  expect(["sub/allowed", "refused", "new.txt", "escaped", "moved"].map(has)).toEqual([true, false, true, false, false]);
  expect(inbox.all()).toEqual([]);
  await session.becomes("waiting");
  terminal.close();
  await session.becomes("ended");
}, 180_000);

test("in `codex exec` the hooks step aside, and list no session", async () => {
  await setUp("codex");
  const window = await rig.window();
  rig.model.script(escalated("touch unattended"));
  const exec = ["exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "go"];
  expect(await runProgram(rig.codex, exec, { cwd: rig.project })).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/hook: Stop/),
  });
  expect([has("unattended"), await window.hub.sessions.ofClient("codex-mcp-client")]).toEqual([false, []]);
  expect(readdirSync(window.path)).not.toContain("live");
});

test("the hook does not wait for a window that is reloading, since the terminal shows nothing meanwhile", async () => {
  await (await rig.window()).stop();
  expect(await hook(COMMAND)).toMatchObject(ASIDE);
});

test("Codex's own reviewer is not passed over", async () => {
  const window = await rig.window();
  const reviewed = { type: "turn_context", payload: { approvals_reviewer: "auto_review" } };
  expect(await hook(COMMAND, reviewed)).toMatchObject(ASIDE);
  expect(readdirSync(window.path)).not.toContain("live");
});

test("a conversation ends with its SessionEnd, though its process goes on", async () => {
  const session = sessionOn(await rig.window());
  await hook({ hook_event_name: "Stop", last_assistant_message: "Done." });
  await session.becomes("finished");
  await hook({ hook_event_name: "SessionEnd" });
  expect((await session.becomes("ended")).caller.pid).toBe(process.pid);
});
