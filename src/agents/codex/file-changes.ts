import { fileEdit, fileWrite, hunksOf, readPresent } from "../../effects/file-edits";
import type { Location } from "../../effects/paths";
import type { FileEdit } from "../../decisions/approvals/approval";

/** What one of Codex's patches does to a file, whether a hook or one of our own runs tells of it. */
export type FileChange = { path: string } & (
  | { type: "add"; content: string }
  | { type: "delete"; content?: string }
  | { type: "update"; hunks: string; movesTo?: string }
);

/** Codex adds and moves a file over one that is there, and does not say so. */
export async function describeChange(change: FileChange, location: Location): Promise<FileEdit> {
  const { path } = change;
  switch (change.type) {
    case "add":
      return fileWrite(path, await readPresent(path, location), change.content, location);
    case "delete":
      return fileEdit({ effect: "delete", path, diff: change.content && hunksOf(change.content, "") }, location);
    case "update": {
      const { hunks: diff, movesTo } = change;
      if (movesTo === undefined) return fileEdit({ effect: "edit", path, diff }, location);
      const isTaken = movesTo !== path && (await readPresent(movesTo, location)) !== undefined;
      return fileEdit({ effect: "move", path, movesTo, diff, marks: isTaken ? ["replaces"] : [] }, location);
    }
  }
}
