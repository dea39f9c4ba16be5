import { resolve } from "node:path";
import { applyPatch, parsePatch, type StructuredPatchHunk } from "diff";
import { unlessItFails } from "../../base/errors";
import type { FileEdit } from "../../decisions/approvals/approval";
import { fileEdit, fileWrite, hunksOf, readPresent } from "../../effects/file-edits";
import type { Location } from "../../effects/paths";
import type { FilePatch } from "./version";

/** A change with the whole text that it leaves in its file, if we can tell that. */
export type PlannedEdit = FilePatch & { after?: string };

/**
 * OpenCode works out a file's new text before it asks, and once allowed writes all of that over whatever is there by
 * then. So this must run when it asks, and a card compares the result with the file as it is now.
 */
export async function planEdit(change: FilePatch, location: Location): Promise<PlannedEdit> {
  const present = change.type === "add" ? undefined : await readPresent(change.path, location);
  if (present?.what !== undefined) return change;
  return { ...change, after: unlessItFails(() => patched(comparable(present?.text ?? "", change), change.patch)) };
}

export async function describeEdit(edit: PlannedEdit, location: Location): Promise<FileEdit> {
  const { type, path, movesTo = path, after } = edit;
  const present = await readPresent(path, location);
  const before = present?.what === undefined ? comparable(present?.text ?? "", edit) : undefined;
  if (type === "delete") return fileEdit({ effect: "delete", path, diff: before && hunksOf(before, "") }, location);
  const isMove = resolve(location.folder, movesTo) !== resolve(location.folder, path);
  if (!isMove && after !== undefined && (type === "add" || !present)) return fileWrite(path, present, after, location);

  const diff = before === undefined || after === undefined ? undefined : hunksOf(before, after);
  const isTaken = isMove && (await readPresent(movesTo, location)) !== undefined;
  return fileEdit(
    {
      ...(isMove ? { effect: "move", movesTo } : { effect: "edit" }),
      path,
      diff,
      note: diff === undefined ? "The change could not be compared with the file as it is now." : undefined,
      marks: [...(isTaken ? (["replaces"] as const) : []), ...(diff === undefined ? (["unknownEffect"] as const) : [])],
    },
    location,
  );
}

/** OpenCode keeps a file's byte order mark, and its line ends unless the patch shows them. */
function comparable(text: string, { patch }: FilePatch): string {
  const unmarked = text.replace(/^\uFEFF/, "");
  return patch.includes("\r") ? unmarked : unmarked.replaceAll("\r\n", "\n");
}

/** OpenCode's patches are made for display: they leave out the indentation that all their lines share. */
function patched(before: string, patch: string): string | undefined {
  const [parsed] = parsePatch(patch);
  if (!parsed) return undefined;
  const indentation = indentationLeftOut(before.split("\n"), parsed.hunks);
  // It takes a line that starts with three signs for a header, and leaves that as it is.
  const restored = (line: string) => (/^\+(?!\+\+)./.test(line) ? `+${indentation}${line.slice(1)}` : line);
  const hunks = parsed.hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.map(restored) }));
  const after = applyPatch(
    before,
    { ...parsed, hunks },
    { autoConvertLineEndings: false, compareLine: (_number, line = "", _sign, shown) => line.trim() === shown.trim() },
  );
  return after === false ? undefined : after;
}

function indentationLeftOut(lines: string[], hunks: StructuredPatchHunk[]): string {
  for (const { oldStart, lines: shown } of hunks) {
    const old = shown.filter((line) => /^[ -]/.test(line));
    const at = old.findIndex((line) => line.slice(1).trim() !== "" && !line.startsWith("---"));
    const [whole, part] = [lines[oldStart - 1 + at], old[at]?.slice(1)];
    if (part !== undefined && whole?.endsWith(part)) return whole.slice(0, -part.length);
  }
  return "";
}
