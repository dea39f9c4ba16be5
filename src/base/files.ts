import { randomBytes } from "node:crypto";
import { mkdir, open, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { hasCode } from "./errors";

export const TEMPORARY_SUFFIX = ".tmp";

export async function makePrivateFolder(path: string): Promise<void> {
  await mkdir(path, { recursive: true, mode: 0o700 });
}

/**
 * Replaces a file whole, readable by its owner alone. `guard` can veto at the last moment.
 * The atomic-write packages have no such hook, and take a short write on a full disk for success.
 */
export async function replaceFile(
  path: string,
  content: string | Uint8Array,
  { durable = true, mode = 0o600, guard }: { durable?: boolean; mode?: number; guard?: () => void } = {},
): Promise<void> {
  const temporary = `${path}.${randomBytes(4).toString("hex")}${TEMPORARY_SUFFIX}`;
  try {
    await writeFile(temporary, content, { mode, flush: durable });
    guard?.();
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => {});
    throw error;
  }
  // The rename is durable only once its folder is flushed, which Windows has no call for.
  if (!durable || process.platform === "win32") return;
  const folder = await open(dirname(path), "r");
  await folder.sync().finally(() => folder.close());
}

export function unlessMissing<Fallback>(fallback: Fallback): (error: unknown) => Fallback {
  return (error) => {
    if (hasCode(error, "ENOENT")) return fallback;
    throw error;
  };
}

export function readIfPresent(path: string): Promise<string | undefined> {
  return readFile(path, "utf8").catch(unlessMissing(undefined));
}

export function listFolder(path: string): Promise<string[]> {
  return readdir(path).catch(unlessMissing([]));
}
