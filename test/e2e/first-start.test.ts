// One person's way from the first start to the uninstall, so each test goes on from the one before.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { Editor } from "../support/editor/editor";
import { until } from "../support/until";

const SETTINGS = '{ "model": "opus" }\n';
const editor = new Editor();
let window;
beforeAll(async () => {
  writeFileSync(join(editor.scratch.folder("user", ".claude"), "settings.json"), SETTINGS);
  editor.scratch.folder("user", ".codex");
  // No agent of the machine's own can be found on this PATH.
  const env = { PATH: editor.scratch.folder("bin") };
  window = await (await editor.start({ isFirstStart: true, viewport: { width: 1280, height: 720 }, env })).open();
});
afterEach(({ task }) => task.result?.state === "fail" && editor.keepScreenshots(task.name));
afterAll(() => editor.stop());

const inHome = (...names) => join(editor.userHome, ...names);
const agentFiles = () =>
  readdirSync(inHome(), { recursive: true })
    .filter((name) => /^\.(claude|codex)/.test(name))
    .sort((a, b) => a.localeCompare(b));
const UNTOUCHED = [".claude", ".claude/settings.json", ".codex"];
const press = (within, name) => within.getByRole("button", { name, exact: true }).click();

test("the first start offers the agents that it finds, and changes them only after the yes", async () => {
  const offer = window.toast("Found Codex and Claude Code. Connect them?");
  await offer.waitFor();
  await editor.keepPicture(window, "first-start");
  await press(offer, "Show Changes");
  await window.page.locator(".view-line", { hasText: "+[mcp_servers.ask_user]" }).waitFor();
  await editor.keepPicture(window, "first-start-changes");
  expect([agentFiles(), readFileSync(inHome(".claude/settings.json"), "utf8")]).toEqual([UNTOUCHED, SETTINGS]);

  await press(window.toast("Make the changes"), "Apply");
  await window.toast("Claude Code is connected").waitFor();
  expect(await window.toast("Codex is connected").textContent()).toContain("Trust all");
  await editor.keepPicture(window, "first-start-done");
  expect(readFileSync(inHome(".claude/settings.json"), "utf8")).toContain("PermissionRequest");
  expect(agentFiles()).toEqual(expect.arrayContaining([".codex/hooks.json", ".codex/skills/ask-user/SKILL.md"]));
});

test("the Codex commands show only once Codex is installed", async () => {
  await window.page.keyboard.press("F1");
  await window.input.fill(">Ask User: Show");
  await window.row("Ask User: Show History").waitFor();
  expect(await window.row("Ask User: Show Codex Runs").count()).toBe(0);
  await window.page.keyboard.press("Escape");
  writeFileSync(join(editor.scratch.folder("bin"), "codex"), "", { mode: 0o755 });
  editor.scratch.folder("user", ".cursor");
  await window.reload();
  await window.command("Ask User: Show Codex Runs");
  await window.page.keyboard.press("Escape");
});

test("a later start offers only an agent that is new, and Not Now writes nothing", async () => {
  const offer = window.toast("Connect it?");
  expect(await offer.textContent()).toContain("Found Cursor.");
  await press(offer, "Not Now");
  await offer.waitFor({ state: "detached" });
  expect(readdirSync(inHome(".cursor"))).toEqual([]);
});

test("Disconnect Everything puts the configs back, and can delete what is stored and uninstall", async () => {
  const dialog = window.page.locator(".monaco-dialog-box");
  await window.command("Ask User: Disconnect Everything");
  await dialog.getByText("Disconnect Codex and Claude Code?").waitFor();
  await editor.keepPicture(window, "disconnect");
  await press(dialog, "Disconnect");
  await dialog.getByText("Also delete all that Ask User stores").waitFor();
  await editor.keepPicture(window, "disconnect-stored");
  expect([agentFiles(), readFileSync(inHome(".claude/settings.json"), "utf8")]).toEqual([UNTOUCHED, SETTINGS]);

  const reloaded = window.page.waitForEvent("load");
  await press(dialog, "Delete and Uninstall");
  await reloaded;
  await window.page.locator(".statusbar").waitFor();
  await until(
    () => !readFileSync(join(editor.profile, "extensions/extensions.json"), "utf8").includes("ask-user"),
    "the uninstall",
  );
  expect([editor.home, editor.storage].filter(existsSync)).toEqual([]);
});
