import { realpathSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";

/** Synchronous: it is on the path of every question, where a turn through the thread pool costs more than the call. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}

/** Goes by the names alone, and follows no link. */
export function contains(folder: string, path: string): boolean {
  const inner = relative(folder, path);
  return inner.split(sep)[0] !== ".." && !isAbsolute(inner);
}
