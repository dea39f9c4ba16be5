import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Writes a file, and the folders above it. */
export function put(path, content, options) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, options);
}

/** Makes a folder a repository with one commit of these files, and returns a way to run git there. */
export function createRepository(folder, files) {
  const env = { PATH: process.env.PATH, HOME: folder, GIT_OPTIONAL_LOCKS: "0" };
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
      cwd: folder,
      env,
      encoding: "utf8",
      stdio: "pipe",
    });
  for (const [name, text] of Object.entries(files)) put(join(folder, name), text);
  git("init", "--initial-branch=main");
  git("add", "--all");
  git("commit", "--allow-empty", "-m", "First");
  return git;
}
