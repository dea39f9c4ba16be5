import { copyFileSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { cli } from "../../../scripts/paths.mjs";
import { Transcripts } from "../../../src/agents/claude/transcripts";
import { say, use } from "../../support/model";
import { runClaude, runProgram } from "../../support/real-agents";
import { put } from "../../support/repository";
import { withCodex } from "../../support/with-codex";

const rig = withCodex();

async function talkToClaude(prompt, { cwd = rig.project, flags = [] } = {}) {
  const { stdout } = await runClaude(rig.userHome, rig.model, cwd, ["-p", prompt, "--output-format", "json", ...flags]);
  const id = JSON.parse(stdout).session_id;
  return { id, ...(await new Transcripts(rig.userHome).find(id)) };
}

const resume = (threadId) =>
  runProgram(rig.codex, ["exec", "--skip-git-repo-check", "resume", threadId, "Go on."], { cwd: rig.project });

test("Claude Code moves its own conversation with no form, and Codex resumes with what was said", async () => {
  const { inbox } = await rig.openWindow();
  rig.model.script(say("Noted the heron."), use("codex_transfer", {}, "ask"), say("Moved."));
  const { id } = await talkToClaude("Remember the heron");
  const ask = {
    command: process.execPath,
    args: [cli, "mcp", "--codex"],
    env: { ASK_USER_HOME: rig.home },
    alwaysLoad: true,
  };
  const flags = ["--resume", id, "--allowedTools", "mcp__ask", "--mcp-config", JSON.stringify({ mcpServers: { ask } })];
  await talkToClaude("Move this to Codex", { flags });
  const [, threadId] = /"resume_command":"codex resume ([\w-]+)"/.exec(rig.model.heard());
  expect([inbox.all(), rig.model.requests.filter(({ input }) => input)]).toEqual([[], []]);

  await resume(threadId);
  expect(rig.model.heard()).toMatch(/Remember the heron.*Noted the heron.*Go on/);
});

test("the same transcript gives the same thread, and says so if Codex's copy has fallen behind", async () => {
  await rig.openWindow();
  const agent = await rig.delegator();
  const { id, path } = await talkToClaude("Remember the heron");
  const move = () => agent.call("codex_transfer", { transcript_path: path });
  const first = await move();
  expect(first).toEqual({
    ok: true,
    thread_id: expect.any(String),
    resume_command: `codex resume ${first.thread_id}`,
    cwd: rig.project,
    transcript_path: path,
  });
  expect(await move()).toEqual(first);

  await talkToClaude("And the stork", { flags: ["--resume", id] });
  expect(await move()).toEqual(first);
  await resume(first.thread_id);
  expect(rig.model.heard()).toContain("And the stork");
  await talkToClaude("And the crane", { flags: ["--resume", id] });
  expect(await move()).toEqual({ ...first, warning: expect.stringContaining("is not in the thread") });
});

test("a missing, foreign or empty transcript gets an error that names the cause, and is not listed", async () => {
  await rig.openWindow();
  const agent = await rig.delegator();
  const { path } = await talkToClaude("Remember the heron");
  const elsewhere = await talkToClaude("Another project", { cwd: rig.scratch.folder("project-two") });
  const beside = (name, content) => (put(join(dirname(path), name), content), join(dirname(path), name));
  copyFileSync(path, rig.inProject("copy.jsonl"));
  const cases = [
    [undefined, "invalid_arguments", "not a Claude Code conversation"],
    ["absent.jsonl", "transcript_not_found", "no file"],
    ["copy.jsonl", "transcript_foreign", ".claude/projects"],
    [beside("other.jsonl", '{"type":"session_meta"}\n'), "transcript_foreign", "not a Claude Code transcript"],
    [elsewhere.path, "transcript_foreign", "project-two"],
    [beside("blank.jsonl", ""), "transcript_empty", "nothing has been said"],
    [beside("new.jsonl", readFileSync(path, "utf8").split("\n")[0]), "transcript_empty", "nothing has been said"],
  ];
  for (const [transcript_path, code, cause] of cases) {
    const { error } = await agent.call("codex_transfer", { transcript_path });
    expect(error).toMatchObject({ code, message: expect.stringContaining(cause) });
  }
  expect(await new Transcripts(rig.userHome).list([rig.project])).toMatchObject([
    { path, title: "Remember the heron" },
  ]);
});
