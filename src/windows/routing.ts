import { realpathSync } from "node:fs";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import type { WindowEntry } from "./registry";
import { findCheckout } from "./checkout";

export interface Origin {
  /** From `--workspace`: a folder, or the id of a workspace. */
  workspace?: string;
  directory: string;
}

/** Picks the window for a new decision. */
export async function chooseWindow(windows: WindowEntry[], origin: Origin): Promise<WindowEntry | undefined> {
  const byFocus = windows.toSorted((a, b) => b.focusedAt - a.focusedAt);
  const { workspace, directory } = origin;
  return (
    byFocus.find((window) => window.workspace === workspace) ??
    (await closestTo(workspace, byFocus)) ??
    (await closestTo(directory, byFocus)) ??
    (await closestTo(await repositoryOfWorktree(directory), byFocus)) ??
    byFocus.find((window) => window.closedAt === undefined && !window.isCaretaker) ??
    byFocus.find((window) => !window.isCaretaker)
  );
}

/** It is on the path of every question, where a turn through the thread pool costs more than the call itself. */
export async function realPathOf(path: string): Promise<string> {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}

/** Whether a real path is inside one of these folders, or in a git worktree of one. */
export async function belongsTo(folders: string[], path: string): Promise<boolean> {
  const inRepository = await repositoryOfWorktree(path);
  const paths = inRepository === undefined ? [path] : [path, await realPathOf(inRepository)];
  return folders.some((folder) => paths.some((each) => contains(folder, each)));
}

function contains(folder: string, path: string): boolean {
  const inner = relative(folder, path);
  return inner.split(sep)[0] !== ".." && !isAbsolute(inner);
}

async function closestTo(path: string | undefined, windows: WindowEntry[]): Promise<WindowEntry | undefined> {
  if (path === undefined) return undefined;
  const real = await realPathOf(path);
  const matches = windows.flatMap((window) =>
    window.folders.filter((folder) => contains(folder, real)).map(({ length }) => ({ window, length })),
  );
  const isClosed = ({ window }: { window: WindowEntry }) => Number(window.closedAt !== undefined);
  return matches.sort((a, b) => b.length - a.length || isClosed(a) - isClosed(b))[0]?.window;
}

/** The same place in the main checkout, if `directory` is in a linked git worktree. */
async function repositoryOfWorktree(directory: string): Promise<string | undefined> {
  const start = await realPathOf(directory);
  const checkout = findCheckout(start);
  return checkout?.main && join(checkout.main, relative(checkout.root, start));
}
