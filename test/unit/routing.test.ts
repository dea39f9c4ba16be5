import { spawnSync } from "node:child_process";
import { readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { AGENTS } from "../../src/agents/agents";
import { traitsOf, waitInForce } from "../../src/bridge/clients";
import { Registry } from "../../src/windows/registry";
import { chooseWindow } from "../../src/windows/routing";
import { createRepository } from "../support/repository";
import { createScratch } from "../support/scratch";

const scratch = createScratch();
afterAll(scratch.remove);
const { folder } = scratch;

const windows = [
  { workspace: "app", folders: [folder("app")], focusedAt: 1 },
  { workspace: "nested", folders: [folder("other"), folder("app", "packages", "ui")], focusedAt: 2 },
  { workspace: "empty", folders: [], focusedAt: 3 },
];
const route = (directory, workspace) => chooseWindow(windows, { directory, workspace }).workspace;

test("the closest folder wins, in any root and through symlinks, and else the last focused window", () => {
  symlinkSync(folder("app"), join(scratch.path, "link"));
  expect(route(folder("app", "src"))).toBe("app");
  expect(route(folder("app", "packages", "ui", "src"))).toBe("nested");
  expect(route(join(scratch.path, "link", "src"))).toBe("app");
  expect(route(folder("app", "..hidden"))).toBe("app");
  expect(route(folder("app-two"))).toBe("empty");
  expect(route(folder("app"), folder("other"))).toBe("nested");
  expect(route(folder("app"), "empty")).toBe("empty");
});

test("a git worktree leads to its repository's window", () => {
  const git = createRepository(folder("app"), {});
  git("worktree", "add", join(scratch.path, "feature"));
  expect(route(folder("feature", "src"))).toBe("app");
});

test("a dead window counts as closed and is cleaned up later, and a stray file is ignored", async () => {
  const registry = new Registry(folder("home"));
  const entry = {
    name: "w",
    folders: [],
    socket: "",
    claimedAt: Date.now(),
    focusedAt: 0,
    open: 0,
    pid: spawnSync("true").pid,
  };
  await registry.entries.put({ ...entry, id: "live", workspace: "live", pid: process.pid });
  await registry.entries.put({ ...entry, id: "dead", workspace: "dead" });
  await registry.entries.put({ ...entry, id: "old", workspace: "old", closedAt: Date.now() - 600_000 });
  writeFileSync(join(folder("home", "windows"), "stray.json"), "{");
  expect((await registry.openWindows()).map(({ id }) => id)).toEqual(["live"]);
  expect(readdirSync(folder("home", "windows"))).toEqual(["dead.json", "live.json", "stray.json"]);
});

test.each([
  ["codex-mcp-client", undefined, undefined, 25],
  ["codex-mcp-client", 86_400, undefined, 86_400],
  ["anything", undefined, undefined, 50],
  ["claude-code", undefined, undefined, 110],
  ["claude-code", 86_400, undefined, 110],
  ["claude-code", 86_400, "", 110],
  ["claude-code", 86_400, "30000", 20],
  ["claude-code", 86_400, "0", 86_400],
])("%s with --wait %s and backgrounding after %j waits %i s", (name, flag, background, seconds) => {
  expect(waitInForce(traitsOf({ name }, AGENTS), flag, { CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS: background })).toBe(
    seconds,
  );
});
