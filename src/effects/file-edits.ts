import { isUtf8 } from "node:buffer";
import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { structuredPatch } from "diff";
import { hasCode } from "../base/errors";
import type { FileEdit } from "../decisions/approvals/approval";
import { formatCount, LIMITS } from "../decisions/limits";
import { aboutPath, shortPath, type Location } from "./paths";

const LARGEST_FILE_BYTES = 5_000_000;
/** Bounded by work and not by the clock, so that a busy machine shows the same card. */
const MOST_CHANGED_LINES = 3_000;

/** A file as it is now. Without a `text`, `what` says what it is instead. */
export type Present = { text: string; what?: never } | { text?: never; what: string };

/** Resolves with nothing if there is no such file. The text keeps its byte order mark and its line ends. */
export async function readPresent(path: string, { folder }: Location): Promise<Present | undefined> {
  try {
    const stats = await stat(resolve(folder, path));
    if (!stats.isFile()) return { what: "something that is no plain file" };
    if (stats.size > LARGEST_FILE_BYTES) return { what: `a file of ${formatCount(stats.size)} bytes` };
    const bytes = await readFile(resolve(folder, path));
    return isUtf8(bytes) ? { text: bytes.toString() } : { what: "a file that is not UTF-8 text" };
  } catch (error) {
    return hasCode(error, "ENOENT", "ENOTDIR") ? undefined : { what: "a file that could not be read" };
  }
}

/** An edit of the file at `path`, with the marks that its effect and its real target deserve. */
export function fileEdit(edit: Omit<FileEdit, "marks"> & Partial<FileEdit>, location: Location): FileEdit {
  const { effect, path, movesTo, marks = [] } = edit;
  const from = aboutPath(path, location);
  const to = movesTo === undefined ? from : aboutPath(movesTo, location);
  return {
    ...edit,
    path: shortPath(path, location.folder),
    movesTo: movesTo && shortPath(movesTo, location.folder),
    target: to.target ?? from.target,
    marks: [...new Set([...marks, ...(effect === "delete" ? (["deletes"] as const) : []), ...from.marks, ...to.marks])],
  };
}

/** Writing a whole file, which replaces one that is there. */
export function fileWrite(path: string, present: Present | undefined, content: string, location: Location): FileEdit {
  const diff = present && present.text === undefined ? undefined : hunksOf(present?.text ?? "", content);
  if (!present) return fileEdit({ effect: "create", path, diff }, location);
  if (diff !== undefined) return fileEdit({ effect: "overwrite", path, diff }, location);
  const note = `This replaces ${present.what ?? "a file that differs too much to compare"}.`;
  return fileEdit({ effect: "overwrite", path, note, marks: ["replaces"] }, location);
}

/** The hunks of a unified diff, or nothing if they would be too long to show. */
export function hunksOf(before: string, after: string): string | undefined {
  const options = { context: 3, maxEditLength: MOST_CHANGED_LINES };
  const hunks = structuredPatch("", "", before, after, undefined, undefined, options)?.hunks;
  // An empty side is numbered by the line before it.
  const range = (start: number, count: number) => `${count === 0 ? start - 1 : start},${count}`;
  const text = hunks
    ?.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
      ...lines,
    ])
    .join("\n");
  return text !== undefined && text.length <= LIMITS.context ? text : undefined;
}
