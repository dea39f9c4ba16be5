import { cp, rm } from "node:fs/promises";
import { join } from "node:path";
import { hasCode, messageOf } from "../../../base/errors";
import { unlessMissing } from "../../../base/files";
import { commitOf, git, gitBytes, withSpareIndex } from "./git";

const IDENTITY = {
  GIT_AUTHOR_NAME: "Ask User",
  GIT_AUTHOR_EMAIL: "ask-user@localhost",
  GIT_COMMITTER_NAME: "Ask User",
  GIT_COMMITTER_EMAIL: "ask-user@localhost",
};

interface Worktree {
  path: string;
  gitFolder: string;
  base: string;
}

export interface Difference {
  base: string;
  tree: string;
  files: string[];
  patch: Buffer;
  /** The patch without the content of binary files. */
  readable: string;
}

/** Checks out the live tree as it is now, uncommitted work included, so that a diff against it applies there. */
export async function createWorktree(repository: string, path: string): Promise<Worktree> {
  const tree = await withSpareIndex(repository, async (env) => {
    await git(repository, ["add", "--all"], env);
    return git(repository, ["write-tree"], env);
  });
  const head = await commitOf(repository, "HEAD");
  const parent = head ? ["-p", head] : [];
  const base = await git(
    repository,
    ["commit-tree", "--no-gpg-sign", ...parent, "-m", "Uncommitted work", tree],
    IDENTITY,
  );
  await git(repository, ["worktree", "add", "--detach", path, base]);
  return { path, base, gitFolder: await git(path, ["rev-parse", "--absolute-git-dir"]) };
}

export async function differenceOf({ path, gitFolder, base }: Worktree): Promise<Difference> {
  // Named outright, so that nothing Codex wrote can point git at another repository's settings.
  const env = { GIT_DIR: gitFolder, GIT_WORK_TREE: path };
  await git(path, ["add", "--all"], env);
  const tree = await git(path, ["write-tree"], env);
  const diff = (...flags: string[]) => gitBytes(path, ["diff-tree", "-r", "--no-renames", ...flags, base, tree], env);
  const files = (await diff("--name-only", "-z")).toString().split("\0").filter(Boolean);
  // As text, so that Codex cannot hide a change by marking its file binary in .gitattributes.
  const readable = withoutBinaries((await diff("--patch", "--text")).toString());
  return { base, tree, files, readable, patch: await diff("--patch", "--binary") };
}

function withoutBinaries(diff: string): string {
  const files = diff.split(/^(?=diff --git )/m);
  return files
    .map((file) => (file.includes("\0") ? `${file.slice(0, file.indexOf("\n@@"))}\nBinary file\n` : file))
    .join("");
}

export async function removeWorktree(repository: string, path: string): Promise<void> {
  await rm(path, { recursive: true, force: true });
  // Not `prune`, which would also forget the user's own worktrees on an unmounted disk.
  await git(repository, ["worktree", "remove", "--force", "--force", path]).catch(() => {});
}

const APPLY = ["apply", "--whitespace=nowarn"];

/** Applies a patch to the working tree, whole or not at all. Resolves with the reason if it did not. */
export async function applyPatch(
  repository: string,
  patchFile: string,
  files: string[],
  backups: string,
): Promise<string | undefined> {
  const copy = (from: string, to: string) =>
    cp(from, to, { recursive: true, verbatimSymlinks: true }).catch(unlessMissing(undefined));
  try {
    await git(repository, [...APPLY, "--check", patchFile]);
    for (const file of files) await copy(join(repository, file), join(backups, file)).catch(unlessUnderAFile);
  } catch (error) {
    return messageOf(error);
  }
  try {
    await git(repository, [...APPLY, patchFile]);
    return undefined;
  } catch (error) {
    // Git checks a patch before it writes, but does not undo its writes when a later one fails.
    for (const file of files) await rm(join(repository, file), { recursive: true, force: true }).catch(() => {});
    for (const file of files) await copy(join(backups, file), join(repository, file)).catch(() => {});
    return messageOf(error);
  }
}

function unlessUnderAFile(error: unknown): void {
  if (!hasCode(error, "ENOTDIR")) throw error;
}

export function isApplied(repository: string, patchFile: string): Promise<boolean> {
  return git(repository, [...APPLY, "--check", "--reverse", patchFile]).then(
    () => true,
    () => false,
  );
}

/** A file's text in a tree, for the diff editor. */
export async function textAt(repository: string, tree: string, file: string): Promise<string> {
  const bytes = await gitBytes(repository, ["cat-file", "blob", `${tree}:${file}`]).catch(() => Buffer.alloc(0));
  return bytes.includes(0) ? `Binary file, ${bytes.length} bytes` : bytes.toString();
}
