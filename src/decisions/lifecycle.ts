import type { Answer, Form, Image } from "./form";

/** One agent conversation, script or extension. */
export interface Caller {
  id: string;
  /** The MCP client's own name, such as `claude-code`. */
  client: string;
  /** What the person reads, such as "Claude Code". */
  label: string;
  folder: string;
  /** The agent's own name for its conversation, or the name that a script or extension chose. */
  conversation?: string;
  /** The bridge's process, which tells whether the caller is gone. */
  pid?: number;
  /** The caller lives in the extension host and ends with it, and so do its decisions. */
  transient?: boolean;
}

/** The client of `ask-user ask`. */
export const SCRIPT_CLIENT = "script";

export interface Dismissal {
  at: number;
  via: "later" | "closed" | "chat";
}

interface Asked {
  /** Unique and never changed. `id` is only the caller's name for the decision. */
  key: string;
  revision: number;
  id: string;
  caller: Caller;
  form: Form;
  contentHash: string;
  scopeDigest: string;
  workflow?: string;
  /** The key of the decision that this one superseded. */
  replaces?: string;
  createdAt: number;
  dismissals: Dismissal[];
}

export type Ending =
  | { status: "answered"; answers: Answer[]; images: Image[] }
  | { status: "declined"; note?: string }
  | { status: "superseded"; by: string }
  | { status: "cancelled"; reason: string };

interface Ended {
  endedAt: number;
  /** The calls are kept so that one which is cut off and repeated by its bridge does not count as a replay. */
  collected?: { at: number; calls: string[] };
  /** Moved to history without being collected. Its own caller can still collect it. */
  archivedAt?: number;
}

export const DISCARDED = "The user discarded it.";

export type OpenDecision = Asked & { status: "pending" | "dismissed" };
export type FinalDecision = Asked & Ending & Ended;
export type Decision = OpenDecision | FinalDecision;

export type DecisionEvent =
  | { type: "dismiss"; via: Dismissal["via"] }
  | { type: "reopen" }
  | { type: "end"; ending: Ending }
  | { type: "adopt"; caller: Caller }
  | { type: "collect"; calls: string[] }
  | { type: "archive" };

export function isOpenStatus(status: unknown): boolean {
  return status === "pending" || status === "dismissed";
}

export function isOpen(decision: Decision): decision is OpenDecision {
  return isOpenStatus(decision.status);
}

/** When the decision went to history, if it did. */
export function settledAt(decision: Decision): number | undefined {
  return isOpen(decision) ? undefined : (decision.archivedAt ?? decision.collected?.at);
}

/** The whole lifecycle. An event that does not apply returns the same decision. */
export function advance(decision: Decision, event: DecisionEvent, now: number): Decision {
  const next = isOpen(decision) ? advanceOpen(decision, event, now) : advanceFinal(decision, event, now);
  return next ? { ...next, revision: decision.revision + 1 } : decision;
}

function advanceOpen(decision: OpenDecision, event: DecisionEvent, now: number): Decision | undefined {
  switch (event.type) {
    case "dismiss":
      return { ...decision, status: "dismissed", dismissals: [...decision.dismissals, { at: now, via: event.via }] };
    case "reopen":
      return decision.status === "dismissed" ? { ...decision, status: "pending" } : undefined;
    case "end":
      return { ...decision, ...event.ending, endedAt: now };
    case "adopt":
      return { ...decision, caller: event.caller };
    case "collect":
    case "archive":
      return undefined;
  }
}

function advanceFinal(decision: FinalDecision, event: DecisionEvent, now: number): Decision | undefined {
  if (decision.collected) return undefined;
  switch (event.type) {
    case "adopt":
      return { ...decision, caller: event.caller };
    case "collect":
      return { ...decision, collected: { at: now, calls: event.calls } };
    case "archive":
      return decision.archivedAt === undefined ? { ...decision, archivedAt: now } : undefined;
    case "dismiss":
    case "reopen":
    case "end":
      return undefined;
  }
}

/** Whether a decision ended without the person's doing. */
export function wasTakenAway(decision: FinalDecision): boolean {
  return decision.status === "superseded" || (decision.status === "cancelled" && decision.reason !== DISCARDED);
}

/** How a decision ended, in words for the person. */
export function describeEnding(decision: Ending): string {
  switch (decision.status) {
    case "answered":
      return "It was answered.";
    case "declined":
      return "It was declined.";
    case "superseded":
      return "The agent replaced it with a new question.";
    case "cancelled":
      return decision.reason;
  }
}
