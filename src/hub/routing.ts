import { findCheckout, inMainCheckout } from "../base/checkout";
import { contains } from "../base/paths";
import type { Origin } from "../protocol/hub-messages";

interface Candidate {
  workspace: string;
  folders: string[];
}

/**
 * The project for a new decision, or else the folder that is to become one.
 * `open` are the projects that a window has open, with the one that had the focus last at the end.
 */
export function route<Project extends Candidate>(open: Project[], all: Project[], origin: Origin): Project | string {
  const { named, directory } = origin;
  const nearest =
    all.find(({ workspace }) => workspace === named?.workspace) ??
    closestTo([named?.path, directory], open.toReversed());
  if (nearest) return nearest;
  const inMain = inMainCheckout(directory);
  const repository = findCheckout(inMain)?.root;
  // A closed folder that holds many repositories, such as the home folder, is not the project of each.
  const closed = all.filter(({ folders }) => !repository || folders.some((folder) => contains(repository, folder)));
  return (
    closestTo([inMain], open.toReversed()) ??
    closestTo([named?.path, directory, inMain], closed) ??
    repository ??
    directory
  );
}

/** Every project that may have taken an earlier decision from this origin. */
export function candidatesFor<Project extends Candidate>(all: Project[], { named, directory }: Origin): Project[] {
  const paths = [named?.path ?? directory, directory, inMainCheckout(directory)];
  return all.filter(
    ({ workspace, folders }) =>
      workspace === named?.workspace || folders.some((folder) => paths.some((path) => contains(folder, path))),
  );
}

/** For the first of the paths that any project contains, the project with the deepest such folder. */
function closestTo<Project extends Candidate>(paths: (string | undefined)[], projects: Project[]): Project | undefined {
  const matches = paths.flatMap((path) =>
    projects
      .flatMap((project) => project.folders.map((folder) => ({ project, folder })))
      .filter(({ folder }) => path !== undefined && contains(folder, path))
      .sort((a, b) => b.folder.length - a.folder.length),
  );
  return matches[0]?.project;
}
