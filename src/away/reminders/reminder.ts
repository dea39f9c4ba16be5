import type { Subscription } from "../../base/emitter";
import { toTimerMs } from "../../base/time-limit";
import type { Need } from "./needs";

export interface ReminderParts {
  needs(): Need[];
  onChange(this: void, listener: () => void): Subscription;
  /** How long a need may go untouched. While there is none, nobody is told. */
  afterSeconds(): number | undefined;
  /** After a reminder, a finished turn causes no other for this long. */
  finishGapSeconds?: number;
  /** Whether it falls to this reminder to tell of the need. */
  claim(key: string): boolean;
  tell(needs: Need[]): void;
}

interface Watched {
  need: Need;
  untouchedSince: number;
  wasTouched: boolean;
  waited?: { first: number; last: number };
  isTold: boolean;
}

/** A burst is over after this long without a new need, or once it has held a reminder back for the longest. */
const BURST = { quietMs: 1_500, longestMs: 10_000 };
/** An agent on short waits is between two calls now and then. */
const BETWEEN_CALLS_MS = 15_000;

/** Decides when the person is told that agents need them: once for a need, and once for a burst. */
export class Reminder {
  readonly #subscription: Subscription;
  #watched = new Map<string, Watched>();
  #timer: NodeJS.Timeout | undefined;
  #toldAt = -Infinity;

  constructor(private readonly parts: ReminderParts) {
    this.#subscription = parts.onChange(() => this.review());
    this.review();
  }

  review(): void {
    clearTimeout(this.#timer);
    const now = performance.now();
    this.#watched = new Map(this.parts.needs().map((need) => [need.key, this.#follow(need, now)]));

    const seconds = this.parts.afterSeconds();
    const untold = [...this.#watched.values()].filter(({ isTold }) => !isTold);
    const waiting = untold.filter(({ need }) => need.isPressing);
    if (seconds === undefined || waiting.length === 0) return;
    const nextFinish = this.#toldAt + (this.parts.finishGapSeconds ?? 0) * 1000;
    const dueAt = ({ need, untouchedSince, waited }: Watched) =>
      Math.max(untouchedSince + seconds * 1000, waited?.first ?? now, need.about.kind === "finished" ? nextFinish : 0);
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
    if (due.length > 0) {
      this.#toldAt = now;
      this.parts.tell([...due, ...this.#claim(untold.filter(goesAlong))]);
    }
    this.review();
  }

  dispose(): void {
    this.#subscription.dispose();
    clearTimeout(this.#timer);
  }

  #follow(need: Need, now: number): Watched {
    const before = this.#watched.get(need.key);
    if (before?.isTold) return before;
    const known = before ?? { need, untouchedSince: now, wasTouched: false, isTold: false };
    const touch = known.need.touch !== need.touch && { untouchedSince: now, wasTouched: true };
    const hasWaited = need.isPressing || known.need.isPressing;
    const waited = hasWaited ? { first: before?.waited?.first ?? now, last: now } : before?.waited;
    return { ...known, ...touch, need, waited };
  }

  #claim(all: Watched[]): Need[] {
    for (const each of all) each.isTold = true;
    return all.map(({ need }) => need).filter(({ key }) => this.parts.claim(key));
  }
}
