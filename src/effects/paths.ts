import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, parse, relative, resolve } from "node:path";
import { unlessItFails } from "../base/errors";
import { contains } from "../base/paths";
import type { Mark } from "../decisions/approvals/approval";

/** Where a request is made. Relative paths start at `folder`, and a path that leaves `project` is marked. */
export interface Location {
  project: string;
  folder: string;
}

const MOST_LINKS = 40;
const LONGEST_PATH = 4_096;
const HOME = /^(~|\$HOME|\$\{HOME\})(?=\/|$)/;
const STREAM = /^\/dev\/(null|zero|u?random|tty|std(in|out|err)|fd\/\d+)$/;

/** Where a write to this path would land. The file need not exist, and a link may point to one that does not. */
function realTarget(path: string, linksLeft = MOST_LINKS): string {
  const real = unlessItFails(() => realpathSync.native(path));
  if (real !== undefined || dirname(path) === path) return real ?? path;
  const folder = realTarget(dirname(path), linksLeft);
  const link = linksLeft > 0 ? unlessItFails(() => readlinkSync(path)) : undefined;
  return link === undefined ? join(folder, basename(path)) : realTarget(resolve(folder, link), linksLeft - 1);
}

/** What a card says of a path: its marks, and its real target if a link leads elsewhere. */
export function aboutPath(path: string, { project, folder }: Location): { target?: string; marks: Mark[] } {
  const named = resolve(folder, path);
  const [real, realProject] = [realTarget(named), realTarget(project)];
  // A link above the project, such as /tmp on a Mac, is no news.
  const expected = contains(project, named) ? join(realProject, relative(project, named)) : named;
  return { target: real === expected ? undefined : real, marks: contains(realProject, real) ? [] : ["outsideProject"] };
}

/** The same for a text that may be no path at all, such as the pattern `/api/users`. */
export function aboutText(text: string, location: Location): ReturnType<typeof aboutPath> {
  const path = withHome(text);
  const isThere = (each: string) => unlessItFails(() => lstatSync(resolve(location.folder, each))) !== undefined;
  const namesFile = () => (isAbsolute(path) ? isThere(topFolderOf(path)) : /[\\/]/.test(path) || isThere(path));
  const isPath = path.length <= LONGEST_PATH && !path.includes("\n") && !STREAM.test(path) && namesFile();
  return isPath ? aboutPath(path, location) : { marks: [] };
}

export function withHome(path: string): string {
  return path.replace(HOME, () => homedir());
}

/** A path as short as the card's folder lets it be. */
export function shortPath(path: string, folder: string): string {
  const named = resolve(folder, path);
  return contains(folder, named) ? relative(folder, named) : named;
}

function topFolderOf(path: string): string {
  const { root } = parse(path);
  return join(root, path.slice(root.length).split(/[\\/]/)[0] ?? "");
}
