import { execFile } from "node:child_process";
import { copyFile, mkdtemp, rm, stat, utimes } from "node:fs/promises";
import { devNull, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { messageOf } from "../../../base/errors";
import { unlessMissing } from "../../../base/files";

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

/** No hook of the user's runs, and nothing refreshes their index. */
export async function gitBytes(cwd: string, args: string[], env: NodeJS.ProcessEnv = {}): Promise<Buffer> {
  const settings = [
    `core.hooksPath=${devNull}`,
    "core.fsmonitor=false",
    "core.quotePath=false",
    "core.splitIndex=false",
  ];
  const options = { cwd, env: { ...process.env, GIT_OPTIONAL_LOCKS: "0", ...env }, maxBuffer: MAX_OUTPUT_BYTES };
  try {
    const all = [...settings.flatMap((setting) => ["-c", setting]), ...args];
    return (await promisify(execFile)("git", all, { ...options, encoding: "buffer", windowsHide: true })).stdout;
  } catch (error) {
    throw new Error(String(Object(error).stderr ?? "").trim() || messageOf(error), { cause: error });
  }
}

export async function git(cwd: string, args: string[], env?: NodeJS.ProcessEnv): Promise<string> {
  return (await gitBytes(cwd, args, env)).toString().replace(/\n$/, "");
}

export function repositoryOf(directory: string): Promise<string | undefined> {
  return git(directory, ["rev-parse", "--show-toplevel"]).catch(() => undefined);
}

export function commitOf(repository: string, name: string): Promise<string | undefined> {
  return git(repository, ["rev-parse", "--verify", "--end-of-options", `${name}^{commit}`]).catch(() => undefined);
}

/** Runs `work` with an environment in which git uses a copy of the user's index. */
export async function withSpareIndex<Result>(
  repository: string,
  work: (env: NodeJS.ProcessEnv) => Promise<Result>,
): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), "ask-user-index-"));
  const spare = join(folder, "index");
  try {
    const index = resolve(repository, await git(repository, ["rev-parse", "--git-path", "index"]));
    const times = await stat(index).catch(unlessMissing(undefined));
    // Git goes by the index's own time to notice a file that changed in the instant it was written.
    if (times) await copyFile(index, spare).then(() => utimes(spare, times.atime, times.mtime));
    return await work({ GIT_INDEX_FILE: spare });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
