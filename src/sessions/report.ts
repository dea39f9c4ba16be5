import type { Caller } from "../decisions/caller";

/** What any agent can tell of a session. Each adapter puts its agent's events into these terms. */
export type AgentEvent =
  /** A turn begins with the person's own words. */
  | { type: "prompted"; text: string }
  /** It works, for any other reason. */
  | { type: "working" }
  | { type: "waiting"; what?: string }
  | { type: "finished" | "failed"; text: string }
  /** It no longer works, and has no last message, as after an interrupt. */
  | { type: "stopped" }
  /** An earlier conversation has been opened again. */
  | { type: "resumed" }
  /** The person who ends a session themselves has seen its last message. */
  | { type: "ended"; isByPerson?: boolean }
  /** The adapter can no longer tell what it does. */
  | { type: "lost" }
  /** Only the report's other fields are news. */
  | { type: "described" };

export interface Report {
  /** When it happened. Hooks run side by side, so reports can arrive in another order. */
  at: number;
  caller: Caller;
  event: AgentEvent;
  title?: string;
  /** What the Message box is to say if no link reaches this session. */
  whyUnlinked?: string;
  /** Set if the agent may leave this state without a word. After so long, the state counts as unknown. */
  trustSeconds?: number;
}

/** What became of a message that a link was given. "busy" means that the agent has not seen it, and it may come again. */
export type Delivery = { status: "delivered" | "busy" } | { status: "refused"; reason: string };

/** Only a session in which something goes on is worth listing. */
export function beginsSession({ type }: AgentEvent): boolean {
  return ["prompted", "working", "waiting", "finished", "failed"].includes(type);
}
