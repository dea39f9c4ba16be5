import { access, constants, readFile, readlink, rm, rmdir } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { Readable } from "node:stream";
import { writeFile } from "atomically";
import { createTwoFilesPatch } from "diff";
import { messageOf } from "../base/errors";
import { makePrivateFolder, replaceFile, unlessMissing } from "../base/files";

export interface Edit {
  path: string;
  /** A missing file reads as "". */
  change(text: string): string;
  /** The file is wholly ours, and is deleted when emptied. */
  isOurs?: boolean;
}

interface Change {
  edit: Edit;
  before: string;
  after: string;
}

/** Reads a config through `read`. A failure names the file. */
export async function withConfig<Result>(path: string, read: (text: string, bom: string) => Result): Promise<Result> {
  try {
    const bytes = await readFile(path).catch(unlessMissing(undefined));
    const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    return text.startsWith("\uFEFF") ? read(text.slice(1), "\uFEFF") : read(text, "");
  } catch (error) {
    throw new Error(`${path}, ${messageOf(error)}. Mend the file and try again.`, { cause: error });
  }
}

/** Works out every change before any is made, so that one bad file leaves them all alone. */
export async function planChanges(edits: Edit[]): Promise<Change[]> {
  const changes: Change[] = [];
  for (const edit of edits) {
    const change = await withConfig(edit.path, (text, bom) => ({
      edit,
      before: bom + text,
      after: bom + edit.change(text),
    }));
    if (change.before === change.after) continue;
    await access(edit.path, constants.W_OK).catch(unlessMissing(undefined));
    changes.push(change);
  }
  return changes;
}

export function previewOf(changes: Change[]): string {
  const patches = changes.map(({ edit: { path }, before, after }) =>
    createTwoFilesPatch(path, path, before, after, "", "", { context: 1 }),
  );
  return patches.map((patch) => patch.slice(patch.indexOf("--- ")).replace(/\t?\r?\n/g, "\n")).join("\n");
}

/** Resolves with the backups' paths. */
export async function applyChanges(previewed: Change[], home: string): Promise<string[]> {
  const backups: string[] = [];
  const stamp = new Date().toISOString().replaceAll(":", "-");
  // Planned again, because a running agent may have rewritten its config while the person read the preview.
  for (const { edit, before, after } of await planChanges(previewed.map((change) => change.edit))) {
    if (before !== "") {
      const backup = join(home, "backups", `${stamp}-${basename(dirname(edit.path))}-${basename(edit.path)}`);
      await makePrivateFolder(dirname(backup));
      await replaceFile(backup, before);
      backups.push(backup);
    }
    if (after === "" && edit.isOurs) {
      await rm(edit.path);
      await rmdir(dirname(edit.path)).catch(() => {});
    } else {
      await writeConfig(edit.path, after);
    }
  }
  return backups;
}

async function writeConfig(path: string, text: string): Promise<void> {
  const exists = await access(path).then(
    () => true,
    () => false,
  );
  // The library follows a symlink and keeps mode and owner, but would replace a link whose target is missing.
  const target = exists ? path : resolve(dirname(path), await readlink(path).catch(() => basename(path)));
  // As a stream, because it would take a short write of a string on a full disk for success.
  await writeFile(target, Readable.from([text]), exists ? {} : { mode: 0o600 });
}
