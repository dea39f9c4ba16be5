import type { Subscription } from "../../base/emitter";
import { toTimerMs } from "../../base/time-limit";
import type { Desk, Item } from "../../decisions/desk/desk";
import { standingOf } from "../../decisions/desk/order";

export interface ReminderParts {
  desk: Pick<Desk, "items" | "onChange">;
  /** How long a decision may go untouched. While there is none, nobody is told. */
  afterSeconds(): number | undefined;
  /** Whether it falls to this reminder to tell of the decision. */
  claim(key: string): boolean;
  tell(items: Item[]): void;
}

interface Watched {
  item: Item;
  draft: string;
  untouchedSince: number;
  wasTouched: boolean;
  waited?: { first: number; last: number };
  isTold: boolean;
}

/** A burst is over after this long without a new question, or once it has held a reminder back for the longest. */
const BURST = { quietMs: 1_500, longestMs: 10_000 };
/** An agent on short waits is between two calls now and then. */
const BETWEEN_CALLS_MS = 15_000;

/** Decides when the person is told that agents wait: once for a decision, and once for a burst. */
export class Reminder {
  readonly #subscription: Subscription;
  #watched = new Map<string, Watched>();
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly parts: ReminderParts) {
    this.#subscription = parts.desk.onChange(() => this.review());
    this.review();
  }

  review(): void {
    clearTimeout(this.#timer);
    const now = performance.now();
    const pending = this.parts.desk.items().filter(({ decision }) => decision.status === "pending");
    this.#watched = new Map(pending.map((item) => [item.decision.key, this.#follow(item, now)]));

    const seconds = this.parts.afterSeconds();
    const untold = [...this.#watched.values()].filter(({ isTold }) => !isTold);
    const waiting = untold.filter(({ item }) => isWaiting(item));
    if (seconds === undefined || waiting.length === 0) return;
    const dueAt = ({ untouchedSince, waited }: Watched) =>
      Math.max(untouchedSince + seconds * 1000, waited?.first ?? now);
    const firstDue = Math.min(...waiting.map(dueAt));
    const lastCame = Math.max(...untold.map(({ waited }) => waited?.first ?? -Infinity));
    const at = Math.min(Math.max(firstDue, lastCame + BURST.quietMs), firstDue + BURST.longestMs);
    if (at > now) {
      this.#timer = setTimeout(() => this.review(), toTimerMs((at - now) / 1000)).unref();
      return;
    }

    const due = this.#claim(waiting.filter((each) => dueAt(each) <= now));
    // The person is being called anyway, so those that would fall due next go along.
    const goesAlong = ({ isTold, wasTouched, waited }: Watched) =>
      !isTold && !wasTouched && waited !== undefined && now - waited.last < BETWEEN_CALLS_MS;
    if (due.length > 0) this.parts.tell([...due, ...this.#claim(untold.filter(goesAlong))]);
    this.review();
  }

  dispose(): void {
    this.#subscription.dispose();
    clearTimeout(this.#timer);
  }

  #follow(item: Item, now: number): Watched {
    const before = this.#watched.get(item.decision.key);
    if (before?.isTold) return before;
    const draft = JSON.stringify(item.draft);
    const known = before ?? { draft, untouchedSince: now, wasTouched: false, isTold: false };
    const touch = known.draft !== draft && { untouchedSince: now, wasTouched: true };
    const hasWaited = isWaiting(item) || (before && isWaiting(before.item));
    const waited = hasWaited ? { first: before?.waited?.first ?? now, last: now } : before?.waited;
    return { ...known, ...touch, item, draft, waited };
  }

  #claim(all: Watched[]): Item[] {
    for (const each of all) each.isTold = true;
    return all.map(({ item }) => item).filter(({ decision }) => this.parts.claim(decision.key));
  }
}

function isWaiting(item: Item): boolean {
  return standingOf(item) === "waiting";
}
