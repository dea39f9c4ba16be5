import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { root } from "./paths.mjs";

/** Runs a command with its output shown, and ends this process if it fails. */
export function run(command, args, options = {}) {
  const shell = process.platform === "win32" && command === "npm";
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: "inherit", shell, ...options });
  if (status === 0) return;
  console.error(`\n${command} ${args.join(" ")} failed${error ? `: ${error.message}` : "."}`);
  process.exit(status ?? 1);
}

export function findOnPath(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const suffixes = process.platform === "win32" ? [".exe", ".cmd"] : [""];
  const files = names.flatMap((name) => suffixes.map((suffix) => name + suffix));
  return files.flatMap((file) => folders.map((folder) => join(folder, file))).find(existsSync);
}
