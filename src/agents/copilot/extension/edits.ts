import type { FileEdit } from "../../../decisions/approvals/approval";
import { fileEdit, fileWrite, hunksOf, readPresent } from "../../../effects/file-edits";
import type { Location } from "../../../effects/paths";
import type { Action } from "./request";

type Write = Extract<Action, { kind: "write" }>;
type Planned = NonNullable<Write["fileEdits"]>[number];

const OVERWRITES = "This file has changed since Copilot CLI read it. The edit undoes those changes, as the diff shows.";

/** What a write would do to its files as they are now. */
export async function describeWrite({ fileName, fileEdits = [] }: Write, location: Location): Promise<FileEdit[]> {
  const unknown = () => {
    const note = "Copilot CLI does not say what this file will hold.";
    return fileEdit({ effect: "edit", path: fileName, note, marks: ["unknownEffect"] }, location);
  };
  const files = await Promise.all(fileEdits.map(async (each) => (await describeFile(each, location)) ?? unknown()));
  return files.length > 0 ? files : [unknown()];
}

async function describeFile({ before, after }: Planned, location: Location): Promise<FileEdit | undefined> {
  const path = before?.path ?? after?.path;
  if (path === undefined) return undefined;
  const present = await readPresent(path, location);
  if (!after) return fileEdit({ effect: "delete", path, diff: present?.text && hunksOf(present.text, "") }, location);
  // Copilot CLI works out the whole new text before it asks, and then writes that, whatever the file holds by then.
  const written = fileWrite(path, present, after.content, location);
  if (!before) return written;
  const isAsRead = present?.text === before.content;
  const { diff, note = isAsRead ? undefined : OVERWRITES } = written;
  const movesTo = after.path === path ? undefined : after.path;
  const isTaken = movesTo !== undefined && (await readPresent(movesTo, location)) !== undefined;
  const marks = isAsRead && !isTaken ? [] : (["replaces"] as const);
  return fileEdit({ effect: movesTo ? "move" : "edit", path, movesTo, diff, note, marks: [...marks] }, location);
}
