import { A_YEAR_SECONDS } from "../../../base/time-limit";
import type { Caller } from "../../../decisions/caller";
import type { AgentEvent } from "../../../sessions/report";
import type { Following } from "./following";
import { latestTurns, withAllItems, type Thread, type Turn } from "./threads";
import { isPrompt, knownOf, startOf, TurnLog, type Known } from "./turn-log";

const TURNS_READ = { first: 50, later: 5 };
/** A thread can begin a turn between being loaded and our hearing of it. */
const LAG_MS = 5_000;

type Status = "working" | "waiting" | "resumed" | "ended" | "lost";

/** Reports one thread as a session. */
export class ThreadSession {
  #log: TurnLog | undefined;
  #status: Status | undefined;
  #title: string | undefined;
  #latestAt = 0;

  /** `loadedAt` is unknown for a thread that was there before we connected. */
  constructor(
    private readonly parts: Following,
    readonly caller: Caller,
    private readonly loadedAt: number | undefined,
  ) {}

  /**
   * Reports what is new. Resolves with false if the history lags behind the status: the daemon saves a prompt only after
   * its turn has begun, and announces that only to subscribers. On the last try, the status alone counts.
   */
  async update(thread: Thread, isLastTry: boolean): Promise<boolean> {
    const { daemon } = this.parts;
    const turns = await latestTurns(daemon, thread.id, this.#log ? TURNS_READ.later : TURNS_READ.first);
    const log = (this.#log ??= new TurnLog(await this.#askHub(turns)));
    const title = thread.name ?? undefined;
    for (const turn of log.unreported(turns)) {
      const whole = turn.status === "inProgress" ? turn : await withAllItems(daemon, thread.id, turn);
      for (const { event, at } of log.eventsOf(whole)) {
        this.#report(event, at, title);
        this.#status = event.type === "prompted" ? "working" : "resumed";
      }
    }

    if (title !== this.#title) this.#report({ type: "described" }, Date.now(), title);
    return this.#followStatus(thread, turns.at(-1), isLastTry);
  }

  /** "resumed" stands for idle. It changes only a session that had ended or was lost. */
  enter(status: Status): void {
    if (status !== this.#status) this.#report({ type: status }, Date.now());
    this.#status = status;
  }

  #followStatus({ status }: Thread, latest: Turn | undefined, isLastTry: boolean): boolean {
    const running = latest?.status === "inProgress" ? latest : undefined;
    if (status.type === "active") {
      // With no running turn in the history, this status may be that of the turn whose end was just reported.
      if (running || !latest || isLastTry) this.enter(status.activeFlags.length > 0 ? "waiting" : "working");
      return running?.items.some(isPrompt) ?? false;
    }
    if (status.type !== "notLoaded" && (running || this.#status === "working" || this.#status === "waiting")) {
      if (!isLastTry) return false;
      // Its end was never saved, as when the daemon was killed.
      this.#report({ type: "stopped" }, Date.now());
    }
    this.enter(status.type === "notLoaded" ? "ended" : "resumed");
    return true;
  }

  async #askHub(turns: Turn[]): Promise<Known> {
    const { caller, loadedAt } = this;
    const session = (await this.parts.link.sessionsOf(caller.client)).find((each) => each.caller.id === caller.id);
    if (!session) {
      // Of a thread that is new to the hub, only the latest turn is news, and none if it has just been opened again.
      const latest = turns.at(-1);
      return { until: loadedAt === undefined ? (latest ? startOf(latest) - 1 : 0) : loadedAt - LAG_MS, isBusy: false };
    }
    // A hook has said that this state cannot be believed for long, which is no longer so.
    if (session.trustedUntil !== undefined)
      this.parts.link.report({ caller, event: { type: "described" }, trustSeconds: A_YEAR_SECONDS });
    this.#latestAt = session.since;
    return knownOf(session);
  }

  /** The hub ignores a state that is older than the one it has, so no report is dated before the last. */
  #report(event: AgentEvent, at: number, title = this.#title): void {
    if (this.parts.signal.aborted) return;
    const time = Math.min(Math.max(at, this.#latestAt), Date.now());
    if (event.type !== "described") this.#latestAt = time;
    this.#title = title;
    this.parts.link.report({ caller: this.caller, event, title, at: time });
  }
}
