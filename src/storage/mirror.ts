import { contextOf } from "../decisions/form";
import { isOpen } from "../decisions/lifecycle";
import type { Stored } from "../decisions/store";
import { encode } from "../base/versioned";
import { DECISION_VERSION } from "./versions";

/** The part of VS Code's `workspaceState` that is used. */
export interface Memento {
  get(key: string): unknown;
  update(key: string, value: unknown): PromiseLike<void>;
}

// A newer format has a key of its own, so this version never overwrites it.
const KEY = `askUser.open.v${DECISION_VERSION}`;
const EARLIER_KEYS = ["askUser.open.v1", "askUser.open.v2"];
const MAX_BYTES = 400_000;
// The editor rewrites the whole state on each update, and never flushes it under a steady stream of them.
// So it is written in a pause, where it delays no question or answer, or else after a while.
const PAUSE_MS = 500;
const LONGEST_WAIT_MS = 5_000;

/** A window's copy, in workspace state, of its project's open decisions and their drafts. */
export class Mirror {
  #open: Stored[] = [];
  #timer: NodeJS.Timeout | undefined;
  #dueAt = 0;
  /** What the last session left in workspace state has to be replaced, even by nothing. */
  #isStale: boolean;

  constructor(private readonly state: Memento) {
    this.#isStale = this.records().length > 0;
  }

  /** Each record is a JSON string, as in the journal. */
  records(): string[] {
    return [...EARLIER_KEYS, KEY].flatMap((key) => this.state.get(key)).filter((record) => typeof record === "string");
  }

  /** Takes all that the project has now, and writes only if that differs. */
  update(all: Stored[]): void {
    // A prompt ends with its hook, so there is nothing to bring back.
    const open = all.filter(({ decision }) => isOpen(decision) && !decision.fromHook);
    const isSame = ({ decision, draft }: Stored, at: number) =>
      decision === this.#open[at]?.decision && draft === this.#open[at].draft;
    if (!this.#isStale && open.length === this.#open.length && open.every(isSame)) return;
    this.#open = open.map(({ decision, draft }) => ({ decision, draft }));
    this.#isStale = false;
    this.#schedule();
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #schedule(): void {
    if (this.#timer) {
      if (Date.now() < this.#dueAt) this.#timer.refresh();
      return;
    }
    this.#dueAt = Date.now() + LONGEST_WAIT_MS;
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      // The journal already has all of this, and the next change tries again.
      this.#write().catch(() => {});
    }, PAUSE_MS);
  }

  async #write(): Promise<void> {
    await this.state.update(KEY, this.#whatFits());
    for (const key of EARLIER_KEYS) if (this.state.get(key) !== undefined) await this.state.update(key, undefined);
  }

  #whatFits(): string[] {
    let room = MAX_BYTES - "[]".length;
    return this.#open.flatMap((stored) => {
      if ((contextOf(stored.decision.form)?.length ?? 0) > room) return [];
      const record = encode(DECISION_VERSION, stored);
      const bytes = Buffer.byteLength(JSON.stringify(record)) + ",".length;
      if (bytes > room) return [];
      room -= bytes;
      return [record];
    });
  }
}
