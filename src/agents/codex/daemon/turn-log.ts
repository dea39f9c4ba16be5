import * as z from "zod";
import { unlessItFails } from "../../../base/errors";
import type { AgentEvent } from "../../../sessions/report";
import { isBusy, type Session } from "../../../sessions/session";
import type { Turn, TurnItem } from "./threads";

const apiError = z.object({ error: z.object({ message: z.string() }) });

export interface TimedEvent {
  at: number;
  event: AgentEvent;
}

/** How far the hub has followed a thread. */
export interface Known {
  until: number;
  /** A turn was running then. */
  isBusy: boolean;
}

export function knownOf(session: Session): Known {
  const { state, since } = session;
  const wasBusy = state.status === "unknown" && (state.was === "working" || state.was === "waiting");
  // A delivered message makes its session busy a moment before its turn begins.
  return { until: since, isBusy: (isBusy(session) || wasBusy) && session.echo === undefined };
}

/**
 * Turns a thread's history into events, each once. An event has the time at which it happened, and not that at which
 * we saw it, so the next hub can tell from a session's latest time where to go on.
 */
export class TurnLog {
  /** The ids of prompts and of ended turns. */
  readonly #reported = new Set<string>();
  #isFirstLook = true;

  constructor(private readonly known: Known) {}

  /** Of the thread's latest turns, oldest first, those that may have something to report. */
  unreported(turns: Turn[]): Turn[] {
    const { until, isBusy: wasBusy } = this.known;
    if (this.#isFirstLook) {
      // Turns are told by their starts, because the time of an end is only an estimate.
      const running = wasBusy ? turns.findLast((turn) => startOf(turn) <= until) : undefined;
      const isHistory = (turn: Turn) => turn.status !== "inProgress" && startOf(turn) <= until && turn !== running;
      for (const { id } of turns.filter(isHistory)) this.#reported.add(id);
    }
    this.#isFirstLook = false;
    return turns.filter(({ id }) => !this.#reported.has(id));
  }

  eventsOf(turn: Turn): TimedEvent[] {
    const events = turn.items.filter(isPrompt).flatMap((item, index): TimedEvent[] => {
      const at = index === 0 ? startOf(turn) : (item.startedAtMs ?? startOf(turn));
      if (at <= this.known.until || this.#reported.has(item.id)) return [];
      this.#reported.add(item.id);
      return [{ at, event: { type: "prompted", text: textOf(item) } }];
    });
    if (turn.status === "inProgress") return events;
    this.#reported.add(turn.id);
    return [...events, { at: endOf(turn), event: resultOf(turn) }];
  }
}

export function isPrompt({ type }: TurnItem): boolean {
  return type === "userMessage";
}

/** `startedAt` has only seconds, but a turn's id is a version 7 UUID, which begins with its time in milliseconds. */
export function startOf({ id, startedAt }: Turn): number {
  const [, high, low] = /^([\da-f]{8})-([\da-f]{4})-7/.exec(id) ?? [];
  return high && low ? Number.parseInt(high + low, 16) : (startedAt ?? 0) * 1000;
}

function endOf(turn: Turn): number {
  return Math.max(startOf(turn) + (turn.durationMs ?? 0), turn.items.at(-1)?.completedAtMs ?? 0);
}

function textOf({ content }: TurnItem): string {
  return content.flatMap(({ type, text }) => text ?? (/image/i.test(type) ? "[Image]" : [])).join("\n");
}

function resultOf({ status, error, items }: Turn): AgentEvent {
  if (status === "interrupted") return { type: "stopped" };
  if (status === "failed") return { type: "failed", text: reasonIn(error?.message ?? "Codex gave no reason.") };
  const last = (kind: string) => items.findLast(({ type }) => type === kind);
  // An async question is a message that does not hold the turn up. Unless the person has written since, it is still open.
  const asked = items.slice(items.findLastIndex(isPrompt) + 1).filter(({ delivery }) => delivery === "async");
  const texts = [...new Set([last("agentMessage"), ...asked, last("plan")])].flatMap((item) => item?.text || []);
  return { type: "finished", text: texts.join("\n\n") };
}

/** For a request that the API has refused, Codex passes on the whole reply, which is JSON. */
function reasonIn(message: string): string {
  return apiError.safeParse(unlessItFails(() => JSON.parse(message))).data?.error.message ?? message;
}
