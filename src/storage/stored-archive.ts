import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { listFolder, readIfPresent, unlessMissing } from "../base/files";
import { decode } from "../base/versioned";
import { SHELVES, type Archive, type Past, type Shelf } from "../decisions/desk/archive";
import type { Project } from "../decisions/desk/desk";
import { isOpen, type FinalDecision } from "../decisions/lifecycle";
import { decisionRecord } from "./records";
import { DECISION_VERSION } from "./versions";
import { readLabel, workspaceIdOf, workspacePaths } from "./workspaces";

interface Found {
  project: Project;
  folder: string;
  file: string;
}

/** Reads past decisions in every workspace. Any window may do that, but only the hub deletes them. */
export class StoredArchive implements Archive {
  constructor(
    private readonly storagePaths: string[],
    private readonly own: Project,
  ) {}

  async *newestFirst(shelves = SHELVES): AsyncGenerator<Past> {
    const paths = (await Promise.all(this.storagePaths.map(workspacePaths))).flat();
    const listed = await Promise.allSettled(paths.map(async (path) => recordsOf(await this.#projectAt(path), shelves)));
    // The hub tells the person of a project that cannot be read. It must not hide the history of the others.
    const found = listed.flatMap((each) => (each.status === "fulfilled" ? each.value : []));
    for (const each of found.sort((a, b) => (a.file < b.file ? 1 : -1))) {
      const decision = await read(each);
      if (!decision) continue;
      const project = each.project.name ? each.project : { ...each.project, name: basename(decision.caller.folder) };
      yield { decision, project };
    }
  }

  readImage(path: string): Promise<Buffer | undefined> {
    return readFile(path).catch(unlessMissing(undefined));
  }

  async #projectAt(path: string): Promise<Project> {
    if (path === this.own.path) return this.own;
    return { workspace: workspaceIdOf(path), name: "", ...(await readLabel(path)), path, window: "other" };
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
