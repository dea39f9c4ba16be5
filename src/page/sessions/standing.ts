import type { Item } from "../../decisions/desk/desk";
import { isOpen } from "../../decisions/lifecycle";
import { isUnread } from "../../sessions/session";
import type { SessionItem } from "../../sessions/session-desk";

/**
 * How a session stands, from the most pressing to the least. "failed" and "finished" are unread, and once read they are
 * "idle". A session that is not listed has no standing.
 */
export const SESSION_STANDINGS = ["waiting", "failed", "finished", "working", "idle", "unknown"] as const;
export type SessionStanding = (typeof SESSION_STANDINGS)[number];

export interface SessionSummary extends SessionItem {
  standing: SessionStanding | undefined;
  /** Its open decisions. */
  open: Item[];
}

export interface SessionCounts extends Record<SessionStanding, number> {
  /** The open decisions, and the sessions that need the person for something else. Each is one row of the list. */
  needsPerson: number;
}

type Source = { items(): Item[]; sessions: { all(): SessionItem[] } };

export function summariesOf(desk: Source): SessionSummary[] {
  const sessions = desk.sessions.all();
  const byCaller = new Map(sessions.map(({ session }): [string, Item[]] => [session.caller.id, []]));
  for (const item of desk.items()) {
    const { id } = item.decision.caller;
    if (isOpen(item.decision)) byCaller.get(id)?.push(item);
  }
  return sessions.map((item) => summarize(item, byCaller.get(item.session.caller.id) ?? []));
}

export function summarize(item: SessionItem, open: Item[]): SessionSummary {
  return { ...item, open, standing: waitsForOne(open) ? "waiting" : standingAlone(item) };
}

/** An agent that waits for a decision is left out, because the count of decisions stands for it. */
export function countSessions(desk: Source): SessionCounts {
  const counts = { waiting: 0, failed: 0, finished: 0, working: 0, idle: 0, unknown: 0 };
  const summaries = summariesOf(desk);
  for (const { standing, open } of summaries) if (standing && !waitsForOne(open)) counts[standing]++;
  const decisions = desk.items().filter(({ decision }) => isOpen(decision));
  const sessions = summaries.filter((summary) => needsPerson(summary) && hasOwnRow(summary));
  return { ...counts, needsPerson: decisions.length + sessions.length };
}

export function needsPerson({ standing }: SessionSummary): boolean {
  return standing === "waiting" || standing === "failed" || standing === "finished";
}

/** An open decision's row stands for its session, unless the agent has gone on without the answer and left news. */
export function hasOwnRow({ standing, open }: SessionSummary): boolean {
  return open.length === 0 ? standing !== undefined : standing === "failed" || standing === "finished";
}

function waitsForOne(open: Item[]): boolean {
  return open.some(({ isWaitedFor }) => isWaitedFor);
}

function standingAlone({ session, listsFinished }: SessionItem): SessionStanding | undefined {
  const { state, result, isDismissed } = session;
  if (isDismissed) return undefined;
  if (state.status === "working" || state.status === "waiting") return state.status;
  if (result && isUnread(session) && (listsFinished || result.status === "failed")) return result.status;
  const last = state.status === "unknown" ? state.was : state.status;
  if (last === "ended" || (last === "finished" && !listsFinished)) return undefined;
  return state.status === "unknown" ? "unknown" : "idle";
}
