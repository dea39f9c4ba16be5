import { join } from "node:path";
import { nameFor } from "../base/digest";
import type { Decision } from "../decisions/lifecycle";
import { LIMITS } from "../decisions/limits";
import { readIfPresent, replaceFile } from "../base/files";
import type { Images } from "./images";
import type { RecordFolder } from "./record-folder";

/** A record is named `<time>-<caller and id>-<key>`, so one listing of the folder is the whole index. */
function partsOf(name: string): { time: number; address: string; key: string } {
  const [time, address = "", key = ""] = name.split("-");
  return { time: Number(time), address, key };
}

/** The collected decisions. Nothing here is read until it is needed. */
export class History {
  /** Record names by address, oldest first. */
  #index: Promise<Map<string, string>> | undefined;

  constructor(
    private readonly records: RecordFolder,
    private readonly images: Images,
    private readonly limit: number = LIMITS.history,
  ) {}

  async add(decision: Decision, time: number): Promise<void> {
    const index = await this.#names();
    const address = nameFor(decision.caller.id, decision.id);
    const name = `${String(time).padStart(15, "0")}-${address}-${decision.key}`;
    await this.records.write(name, { decision });
    index.set(address, name);
  }

  async prune(): Promise<void> {
    const index = await this.#names();
    for (const name of index.values()) {
      if (index.size <= this.limit) return;
      await this.#forget(name);
    }
  }

  async find(callerId: string, id: string): Promise<Decision | undefined> {
    const name = (await this.#names()).get(nameFor(callerId, id));
    return name === undefined ? undefined : this.#read(name);
  }

  async *newestFirst(): AsyncGenerator<Decision> {
    for (const name of [...(await this.#names()).values()].reverse()) {
      const decision = await this.#read(name);
      if (decision) yield decision;
    }
  }

  async keys(): Promise<Set<string>> {
    return new Set(Array.from((await this.#names()).values(), (name) => partsOf(name).key));
  }

  /** A decision asked before this time may have been through history and left it again. */
  async forgottenUntil(): Promise<number> {
    const index = await this.#names();
    const [oldest] = index.values();
    const pruned = oldest !== undefined && index.size >= this.limit ? partsOf(oldest).time : 0;
    return Math.max(pruned, Number(await readIfPresent(this.#clearedFile)) || 0);
  }

  async clear(): Promise<void> {
    const names = [...(await this.#names()).values()];
    if (names.length > 0) await replaceFile(this.#clearedFile, String(Date.now()));
    for (const name of names) await this.#forget(name);
  }

  /** Another window may have written since the folder was listed. */
  dropIndex(): void {
    this.#index = undefined;
  }

  get #clearedFile(): string {
    return join(this.records.path, "cleared");
  }

  async #forget(name: string): Promise<void> {
    const { address, key } = partsOf(name);
    (await this.#names()).delete(address);
    await this.records.remove(name);
    await this.images.removeAllOf(key);
  }

  async #read(name: string): Promise<Decision | undefined> {
    const { decisionRecord } = await import("./records");
    const record = await this.records.read(name, decisionRecord);
    return record === "newer" ? undefined : record?.decision;
  }

  #names(): Promise<Map<string, string>> {
    this.#index ??= this.records.names().then(
      (names) => new Map(names.sort().map((name) => [partsOf(name).address, name])),
      (error: unknown) => {
        this.dropIndex();
        throw error;
      },
    );
    return this.#index;
  }
}
