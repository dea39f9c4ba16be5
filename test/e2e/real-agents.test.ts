import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { manifest } from "../../scripts/paths.mjs";
import { askInCodex, say, startModel, use } from "../support/model";
import { prepareCodex, runClaude, runCli, runProgram } from "../support/real-agents";
import { withEditor } from "../support/editor/with-editor";
import { until } from "../support/until";
import { openClaude } from "../support/terminal";

const model = await startModel();
afterAll(model.stop);
const rig = withEditor();
const ask = (question) => use("ask_user", { decision_id: "db", question, options: ["Postgres", "SQLite"] }, "ask_user");
const exec = (codex) => runProgram(codex, ["exec", "--skip-git-repo-check", "go"], { cwd: rig.window.folder });

test("ask-user runs in the editor's terminal with no set-up", async () => {
  const { window, editor } = rig;
  await until(() => existsSync(join(editor.home, "bin", "ask-user")), "the launcher");
  await window.command("Terminal: Create New Terminal (In Active Workspace)");
  const terminal = window.page.locator(".terminal-wrapper.active .xterm-rows");
  await terminal.getByText(/[$#] /).first().waitFor();
  await window.page.keyboard.type("ask-user --version\n");
  await expect.poll(() => terminal.textContent()).toContain(manifest.version);
  await window.page.keyboard.type("exit\n");
  await terminal.waitFor({ state: "detached" });
});

test("a window's start repairs the Windows hook that release 2 wrote", async () => {
  const file = join(rig.editor.scratch.folder("user", ".claude"), "settings.json");
  const args = ["/d", "/c", "call", "C:\\ask-user.cmd", "hook", "claude"];
  writeFileSync(file, JSON.stringify({ hooks: { PreToolUse: [{ hooks: [{ command: "cmd", args }] }] } }));
  await rig.window.reload();
  await expect
    .poll(() => JSON.parse(readFileSync(file, "utf8")).hooks.PreToolUse[0].hooks)
    .toEqual([{ command: "C:/ask-user.cmd hook claude" }]);
  rmSync(file);
});

test("Codex, connected from the palette, holds one call across a 40 s wait and a reload", async () => {
  const { window, editor } = rig;
  const codex = prepareCodex(editor.userHome, model, { modelName: "gpt-6.3-astra" });
  const config = () => readFileSync(join(editor.userHome, ".codex", "config.toml"), "utf8");
  await window.command("Ask User: Connect an Agent");
  await window.row("Codex").click();
  await window.row("Install the skill").waitFor();
  await window.input.press("Enter");
  await window.page.locator(".view-line", { hasText: "+[mcp_servers.ask_user]" }).waitFor();
  expect(config()).not.toContain("ask_user");
  await window.toast("Make the changes").getByRole("button", { name: "Apply" }).click();
  await window.toast("Codex is connected").waitFor();

  model.script(ask("Asked by Codex?"));
  const run = exec(codex);
  await window.formOf("Asked by Codex?");
  await Promise.all([delay(40_000), window.reload()]);
  await window.answer("Asked by Codex?", "SQLite");
  expect((await run).code).toBe(0);
  expect(model.requests).toHaveLength(2);
  expect(model.heard()).toContain('"answer":"SQLite"');
  expect(JSON.stringify(model.requests[0])).toContain("ask-user/SKILL.md");
  expect(JSON.stringify(model.requests[0])).toMatch(/One route owns a question/);
});

test("an unconfigured Codex gets pending, and then collects", async () => {
  const { window, editor } = rig;
  await window.command("Ask User: Copy MCP Configuration");
  await window.toast("Copied").waitFor();
  const { command, args } = JSON.parse(await window.clipboard()).mcpServers.ask_user;
  const codex = prepareCodex(editor.userHome, model);
  await runProgram(codex, ["mcp", "add", "ask_user", "--", command, ...args], {});

  model.script(ask("Asked plainly?"), use("await_decision", { decision_id: "db" }, "ask_user"));
  const run = exec(codex);
  await expect.poll(() => model.requests, { timeout: 60_000 }).toHaveLength(2);
  expect(model.heard()).toContain('"status":"pending"');
  await window.answer("Asked plainly?", "Postgres");
  await run;
  expect(model.heard(2)).toContain('"answer":"Postgres"');
});

test("Claude Code asks through the tool with no prompt, and its model sees an attached image", async () => {
  const { window, editor } = rig;
  await runCli(editor.userHome, ["setup", "claude", "--yes", "--hook", "--no-background", "--skill"]);
  model.script(use("decision_status", {}, "ask_user"), ask("Asked by Claude Code?"));
  const run = runClaude(editor.userHome, model, window.folder, ["-p", "go"]);
  await window.formOf("Asked by Claude Code?");
  await window.give("paste", await window.page.screenshot({ clip: { x: 0, y: 0, width: 64, height: 64 } }));
  await window.answer("Asked by Claude Code?", "SQLite");
  expect((await run).code).toBe(0);
  expect(model.heard()).toContain('"wait_seconds":86400');
  expect(model.heard()).toMatch(/"type":"image".*"answer":"SQLite"/);
  expect(model.heard()).toMatch(/How to get a decision from the user/);
});

test("Claude Code's built-in question comes to the panel through the hook", async () => {
  const { window, editor } = rig;
  await runCli(editor.userHome, ["setup", "claude", "--yes", "--hook"]);
  const [{ id: _, ...question }] = askInCodex("Built in?", ["Postgres", "SQLite"]).input.questions;
  model.script(use("AskUserQuestion", { questions: [{ ...question, multiSelect: false }] }));
  // Headless, Claude Code offers that tool only when something could show a prompt.
  const run = runClaude(editor.userHome, model, window.folder, [
    "-p",
    "go",
    "--permission-prompt-tool",
    "mcp__ask_user__decision_status",
  ]);
  await window.answer("Built in?", "SQLite");
  expect((await run).code).toBe(0);
  expect(model.heard()).toContain('"Built in?"="SQLite"');
});

test("Connect an Agent says why an agent that it has set up cannot ask yet", async () => {
  const { window, editor } = rig;
  const settings = join(editor.scratch.folder("user", ".gemini"), "settings.json");
  writeFileSync(settings, JSON.stringify({ mcp: { excluded: ["ask-user"] } }));
  await window.command("Ask User: Connect an Agent");
  await window.row("Gemini CLI").waitFor();
  await window.row("Gemini CLI").click();
  await window.row("Install the skill").waitFor();
  await window.input.press("Enter");
  await window.toast("Make the changes").getByRole("button", { name: "Apply" }).click();
  expect(await window.toast("cannot ask you yet").textContent()).toContain('mcp.excluded has "ask-user"');
});

test("the interactive Claude Code's prompt, plan and finished turn are all dealt with in the editor", async () => {
  const { window, editor } = rig;
  await window.command("Ask User: Connect an Agent");
  await window.row("Claude Code").click();
  // An earlier test has connected it, so this extra is not ticked.
  await window.row("permission prompts").click();
  await window.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  await window.toast("Make the changes").getByRole("button", { name: "Apply" }).click();
  await window.toast("Claude Code is connected").waitFor();
  await window.command("Notifications: Clear All Notifications");

  const terminal = await openClaude(editor.userHome, model, window.folder, ["--permission-mode", "default"]);
  onTestFinished(terminal.close);
  const heard = (text) => until(() => model.requests.length > 0 && model.heard().includes(text), text, 150_000);
  const writePlan = (content, after) =>
    heard(after).then(() =>
      use("Write", { file_path: /\/[^\s"]*\/plans\/[\w-]+\.md/.exec(model.heard())[0], content }),
    );
  const [migrate, exit] = [
    use("Bash", { command: "touch migrated", description: "Migrate the test database" }),
    use("ExitPlanMode", {}),
  ];
  model.script();
  const plans = [
    writePlan("# Plan\n\n1. Add a table\n2. Drop the index\n", "/plans/"),
    writePlan("# Plan\n\n1. Add a table\n", "Not before Friday"),
  ];
  model.script(migrate, use("EnterPlanMode", {}), plans[0], exit, plans[1], exit, say("The table is **added**."));
  await terminal.say("go on", () => model.requests.length > 0);

  await window.allow("touch migrated");
  await window.formOf("Start on this plan?");
  expect(existsSync(join(window.folder, "migrated"))).toBe(true);
  await window.comment("line 4", "Not before Friday");
  await editor.keepPicture(window, "plan-approval");
  await window.press("Keep Planning");
  await window.form.getByRole("button", { name: "What changed" }).waitFor();
  await window.answer("Start on this plan?", "Approve, and accept edits");
  await terminal.shows(/accept edits on/);

  await window.statusBar.getByText("1 finished").click();
  await window.row("go on").click();
  const page = await window.sessionPage("go on");
  await page.entry("finished").locator("strong", { hasText: "added" }).waitFor();
  await window.statusBar.waitFor({ state: "hidden" });
  await editor.keepPicture(window, "finished");
  model.script(say("Gladly."));
  await page.send("Now add an index");
  await page.entry("finished", "Gladly.").waitFor();
  expect(model.heard()).toContain("Now add an index");
});
