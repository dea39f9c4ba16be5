import { rm } from "node:fs/promises";
import { join } from "node:path";
import { listFolder, makePrivateFolder, readIfPresent } from "../../base/files";
import { FolderWatch } from "../../base/folder-watch";
import type { Log } from "../../base/log";
import { decode } from "../../base/versioned";
import type { Report } from "../../sessions/report";
import { reportRecord } from "../../storage/session-records";
import { REPORT_VERSION } from "../../storage/versions";

interface ReaderParts {
  folder: string;
  /** If it rejects, the report stays, and is tried again. */
  apply(id: string, report: Report): Promise<void>;
  closing: AbortSignal;
  assertLeader(this: void): void;
  log: Log;
}

interface Spooled {
  name: string;
  report: Report;
}

const RETRY_MS = 5_000;

/** Takes the agents' reports out of the spool as they come: each session's oldest first, and sessions side by side. */
export class SpoolReader {
  readonly #watch = new FolderWatch(() => void this.drain());
  /** The reports that have been applied, but could not yet be deleted. */
  readonly #applied = new Set<string>();
  #running: Promise<void> = Promise.resolve();
  #next: Promise<void> | undefined;
  #retry: NodeJS.Timeout | undefined;

  constructor(private readonly parts: ReaderParts) {
    parts.closing.addEventListener("abort", () => this.#watch.follow([]));
  }

  /** Resolves once every report that is there now has been tried. It never rejects. */
  drain(): Promise<void> {
    return (this.#next ??= this.#running =
      this.#running.then(() => {
        this.#next = undefined;
        return this.#readAll().catch(this.#failed);
      }));
  }

  async #readAll(): Promise<void> {
    const { folder, closing } = this.parts;
    if (closing.aborted) return;
    await makePrivateFolder(folder);
    const names = (await listFolder(folder)).filter((name) => name.endsWith(".json")).sort();
    const byCaller = new Map<string, Spooled[]>();
    for (const name of names) {
      const report = await this.#read(name).catch(this.#failed);
      if (report) byCaller.set(report.caller.id, [...(byCaller.get(report.caller.id) ?? []), { name, report }]);
    }
    await Promise.all([...byCaller.values()].map((reports) => this.#applyInOrder(reports).catch(this.#failed)));
    // Last, so that reports still come, at the pace of the retries, on a system that has no watch to spare.
    if (!closing.aborted) this.#watch.follow([folder]);
  }

  /** A damaged report is deleted, and one of a newer format is left for a newer hub. */
  async #read(name: string): Promise<Report | undefined> {
    const report = decode(REPORT_VERSION, reportRecord, (await readIfPresent(join(this.parts.folder, name))) ?? "");
    if (report === "damaged") await this.#remove(name);
    return typeof report === "string" ? undefined : report;
  }

  /** If one cannot be applied, the later ones of that session wait behind it. */
  async #applyInOrder(reports: Spooled[]): Promise<void> {
    for (const { name, report } of reports) {
      if (this.parts.closing.aborted) return;
      if (!this.#applied.has(name)) await this.parts.apply(name, report);
      this.#applied.add(name);
      await this.#remove(name).catch(this.#failed);
    }
  }

  async #remove(name: string): Promise<void> {
    this.parts.assertLeader();
    await rm(join(this.parts.folder, name), { force: true });
    this.#applied.delete(name);
  }

  readonly #failed = (error: unknown): void => {
    if (this.#retry || this.parts.closing.aborted) return;
    this.parts.log("An agent's report could not be taken in.", { error });
    this.#retry = setTimeout(() => {
      this.#retry = undefined;
      void this.drain();
    }, RETRY_MS).unref();
  };
}
