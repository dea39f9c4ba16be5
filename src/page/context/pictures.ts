import { readFile, realpath, stat } from "node:fs/promises";
import { extname, isAbsolute, resolve } from "node:path";
import { contains } from "../../base/paths";
import { LIMITS } from "../../decisions/limits";
import { linkTarget } from "./link-target";

const TYPES: Record<string, string> = {
  ".png": "png",
  ".jpg": "jpeg",
  ".jpeg": "jpeg",
  ".gif": "gif",
  ".webp": "webp",
  ".svg": "svg+xml",
};
const MOST_PICTURES = 20;
const BYTES_IN_ALL = 2 * LIMITS.imageBytes;

/** The images that these texts name, as data addresses. Only files inside the caller's folder count. */
export async function readPictures(texts: string[], folder: string): Promise<Map<string, string>> {
  const pattern = /!\[[^[\]\n]{0,300}\]\((?:<([^<>\n]{1,500})>|((?:[^\s()]|\([^\s()]{0,99}\)){1,500}))/g;
  const named = texts.flatMap((text) => Array.from(text.matchAll(pattern), (match) => match[1] ?? match[2] ?? ""));
  const pictures = new Map<string, string>();
  let bytesLeft = BYTES_IN_ALL;
  for (const href of [...new Set(named)].slice(0, MOST_PICTURES)) {
    // One that cannot be read is shown as the text that named it.
    const picture = await readPicture(href, folder, Math.min(bytesLeft, LIMITS.imageBytes)).catch(() => undefined);
    if (!picture) continue;
    bytesLeft -= picture.bytes.length;
    pictures.set(href, `data:image/${picture.type};base64,${picture.bytes.toString("base64")}`);
  }
  return pictures;
}

async function readPicture(href: string, folder: string, mostBytes: number) {
  const target = linkTarget(href);
  if (target?.kind !== "file" || !isAbsolute(folder)) return undefined;
  const path = await realpath(resolve(folder, target.path));
  const type = TYPES[extname(path).toLowerCase()];
  if (!type || !contains(await realpath(folder), path)) return undefined;
  const found = await stat(path);
  return found.isFile() && found.size <= mostBytes ? { type, bytes: await readFile(path) } : undefined;
}
