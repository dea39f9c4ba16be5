import { readFile, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { listFolder, readIfPresent, replaceFile, unlessMissing } from "../base/files";
import { decode } from "../base/versioned";
import { SHELVES, type Archive, type Past, type Shelf } from "../decisions/desk/archive";
import type { Project } from "../decisions/desk/desk";
import { isOpen, isReplied, type FinalDecision } from "../decisions/lifecycle";
import { CLEARED_FILE, DELETED_SUFFIX } from "./history-names";
import { Images } from "./images";
import { decisionRecord } from "./records";
import { DECISION_VERSION } from "./versions";
import { readLabel, workspacePaths } from "./workspaces";

interface Found {
  project: Project;
  folder: string;
  file: string;
}

/** Reads and deletes past decisions in every workspace. An owner copes with a record that is gone, so any window may. */
export class StoredArchive implements Archive {
  constructor(
    private readonly storagePaths: string[],
    private readonly own: Project,
  ) {}

  async *newestFirst(shelves = SHELVES): AsyncGenerator<Past> {
    const found = (await Promise.all((await this.#projects()).map((project) => recordsOf(project, shelves)))).flat();
    for (const each of found.sort((a, b) => (a.file < b.file ? 1 : -1))) {
      const decision = await read(each);
      if (!decision) continue;
      const project = each.project.name ? each.project : { ...each.project, name: basename(decision.caller.folder) };
      const tombstone = join(each.folder, decision.key + DELETED_SUFFIX);
      yield { decision, project, delete: () => replaceFile(tombstone, "").then(() => remove(each, decision)) };
    }
  }

  async clear(scope: "this project" | "all"): Promise<Project[]> {
    const projects = scope === "all" ? await this.#projects() : [this.own];
    for (const project of projects) {
      const folder = join(project.path, "history");
      const files = await listFolder(folder);
      if (files.length > 0) await replaceFile(join(folder, CLEARED_FILE), String(Date.now()));
      for (const file of files) if (file.endsWith(DELETED_SUFFIX)) await rm(join(folder, file), { force: true });
      for (const each of await recordsOf(project, SHELVES)) {
        const decision = await read(each);
        if (decision && (decision.collected || !isReplied(decision))) await remove(each, decision);
      }
    }
    return projects;
  }

  readImage(path: string): Promise<Buffer | undefined> {
    return readFile(path).catch(unlessMissing(undefined));
  }

  async #projects(): Promise<Project[]> {
    const paths = (await Promise.all(this.storagePaths.map(workspacePaths))).flat();
    const projectAt = async (path: string): Promise<Project> =>
      path === this.own.path
        ? this.own
        : { workspace: path, name: "", ...(await readLabel(path)), path, window: "other" };
    return Promise.all(paths.map(projectAt));
  }
}

async function recordsOf(project: Project, shelves: Shelf[]): Promise<Found[]> {
  const recordsIn = async (folder: string) =>
    (await listFolder(folder)).filter((file) => file.endsWith(".json")).map((file) => ({ project, folder, file }));
  return (await Promise.all(shelves.map((shelf) => recordsIn(join(project.path, shelf))))).flat();
}

async function read({ folder, file }: Found): Promise<FinalDecision | undefined> {
  const record = decode(DECISION_VERSION, decisionRecord, (await readIfPresent(join(folder, file))) ?? "");
  return typeof record === "string" || isOpen(record.decision) ? undefined : record.decision;
}

async function remove({ project, folder, file }: Found, { key }: FinalDecision): Promise<void> {
  await rm(join(folder, file), { force: true });
  await new Images(join(project.path, "images")).removeAllOf(key);
}
