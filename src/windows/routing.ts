import { join, relative } from "node:path";
import { contains, realPathOf } from "../base/paths";
import type { WindowEntry } from "./registry";
import { findCheckout } from "./checkout";

export interface Origin {
  /** From `--workspace`: a folder, or the id of a workspace. */
  workspace?: string;
  directory: string;
}

/** Picks the window for a new decision. */
export function chooseWindow(windows: WindowEntry[], origin: Origin): WindowEntry | undefined {
  const byFocus = windows.toSorted((a, b) => b.focusedAt - a.focusedAt);
  const { workspace, directory } = origin;
  return (
    byFocus.find((window) => window.workspace === workspace) ??
    closestTo(workspace, byFocus) ??
    closestTo(directory, byFocus) ??
    closestTo(repositoryOfWorktree(directory), byFocus) ??
    byFocus.find((window) => window.closedAt === undefined && !window.isCaretaker) ??
    byFocus.find((window) => !window.isCaretaker)
  );
}

/** Whether a real path is inside one of these folders, or in a git worktree of one. */
export function belongsTo(folders: string[], path: string): boolean {
  const inRepository = repositoryOfWorktree(path);
  const paths = inRepository === undefined ? [path] : [path, realPathOf(inRepository)];
  return folders.some((folder) => paths.some((each) => contains(folder, each)));
}

function closestTo(path: string | undefined, windows: WindowEntry[]): WindowEntry | undefined {
  if (path === undefined) return undefined;
  const real = realPathOf(path);
  const matches = windows.flatMap((window) =>
    window.folders.filter((folder) => contains(folder, real)).map(({ length }) => ({ window, length })),
  );
  const isClosed = ({ window }: { window: WindowEntry }) => Number(window.closedAt !== undefined);
  return matches.sort((a, b) => b.length - a.length || isClosed(a) - isClosed(b))[0]?.window;
}

/** The same place in the main checkout, if `directory` is in a linked git worktree. */
function repositoryOfWorktree(directory: string): string | undefined {
  const start = realPathOf(directory);
  const checkout = findCheckout(start);
  return checkout?.main && join(checkout.main, relative(checkout.root, start));
}
