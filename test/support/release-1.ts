import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../scripts/paths.mjs";

const COMMIT = "6ad1bb0";

/**
 * Builds release 1 from the repository's history, once, and returns its folder. It uses today's packages, which is why
 * `atomically` and the MCP SDK's server stay among them.
 */
export function release1() {
  const folder = join(root, ".scratch", "release-1");
  if (existsSync(folder)) return folder;
  mkdirSync(join(root, ".scratch"), { recursive: true });
  const staged = mkdtempSync(`${folder}-`);
  execFileSync("tar", ["-x", "-C", staged], {
    input: execFileSync("git", ["archive", COMMIT], { cwd: root, maxBuffer: 1e8 }),
  });
  symlinkSync(join(root, "node_modules"), join(staged, "node_modules"));
  execFileSync(process.execPath, [join(staged, "scripts", "build.mjs")]);
  try {
    renameSync(staged, folder);
  } catch {
    // Another test file was quicker.
    rmSync(staged, { recursive: true });
  }
  return folder;
}

export const release1Bridge = () => [process.execPath, join(release1(), "dist", "cli.js")];
