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

/** One caller's reports that have been read, and are yet to be applied. */
interface Queue {
  reports: { name: string; report: Report }[];
  /** Resolves with whether all could be applied. */
  running?: Promise<boolean>;
}

const RETRY_MS = 5_000;

/** Takes the agents' reports out of the spool as they come: each session's oldest first, and sessions side by side. */
export class SpoolReader {
  readonly #watch = new FolderWatch(() => void this.drain());
  readonly #queues = new Map<string, Queue>();
  /** The files that have been read and not yet deleted. One whose deletion fails must not be applied again. */
  readonly #taken = new Map<string, "queued" | "applied">();
  #running: Promise<void> = Promise.resolve();
  #next: Promise<void> | undefined;
  #retry: NodeJS.Timeout | undefined;

  constructor(private readonly parts: ReaderParts) {
    parts.closing.addEventListener("abort", () => this.#watch.follow([]));
  }

  /** Tries every report that is there now, or every one of this caller, and resolves with whether all were applied. */
  async drain(callerId?: string): Promise<boolean> {
    await (this.#next ??= this.#running =
      this.#running.then(() => {
        this.#next = undefined;
        return this.#readAll().catch(this.#failed);
      }));
    const queues = [...this.#queues].filter(([id]) => callerId === undefined || id === callerId);
    return (await Promise.all(queues.map(async ([, { running }]) => running))).every(Boolean);
  }

  async #readAll(): Promise<void> {
    const { folder, closing } = this.parts;
    if (closing.aborted) return;
    await makePrivateFolder(folder);
    const names = (await listFolder(folder)).filter((name) => name.endsWith(".json")).sort();
    for (const name of names) if (!closing.aborted) await this.#read(name).catch(this.#failed);
    for (const [id, queue] of this.#queues) this.#start(id, queue);
    // Last, so that reports still come, at the pace of the retries, on a system that has no watch to spare.
    if (!closing.aborted) this.#watch.follow([folder]);
  }

  /** A damaged report is deleted, and one of a newer format is left for a newer hub. */
  async #read(name: string): Promise<void> {
    if (this.#taken.get(name) === "applied") return this.#remove(name);
    if (this.#taken.has(name)) return;
    const report = decode(REPORT_VERSION, reportRecord, (await readIfPresent(join(this.parts.folder, name))) ?? "");
    if (report === "newer") return;
    if (report === "damaged") return this.#remove(name);
    const queue = this.#queues.get(report.caller.id) ?? { reports: [] };
    queue.reports.push({ name, report });
    this.#queues.set(report.caller.id, queue);
    this.#taken.set(name, "queued");
  }

  /** If a report cannot be applied, the later ones of its session wait behind it for the next try. */
  #start(id: string, queue: Queue): void {
    queue.running ??= this.#applyInOrder(queue)
      .catch(this.#failed)
      .then(() => queue.reports.length === 0)
      .finally(() => {
        queue.running = undefined;
        if (queue.reports.length === 0) this.#queues.delete(id);
      });
  }

  async #applyInOrder({ reports }: Queue): Promise<void> {
    for (let [next] = reports; next && !this.parts.closing.aborted; [next] = reports) {
      await this.parts.apply(next.name, next.report);
      reports.shift();
      this.#taken.set(next.name, "applied");
      await this.#remove(next.name).catch(this.#failed);
    }
  }

  async #remove(name: string): Promise<void> {
    this.parts.assertLeader();
    await rm(join(this.parts.folder, name), { force: true });
    this.#taken.delete(name);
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
