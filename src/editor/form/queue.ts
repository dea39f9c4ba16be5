import type { Inbox } from "../../decisions/inbox";
import type { Decision } from "../../decisions/lifecycle";

/** The decisions that the panel shows in turn, oldest first. */
export function queueOf(inbox: Inbox): Decision[] {
  return inbox.open().filter(({ status }) => status === "pending");
}

/** Goes round the queue. */
export function neighbourOf(inbox: Inbox, key: string | undefined, by: 1 | -1): Decision | undefined {
  const queue = queueOf(inbox);
  const at = queue.findIndex((decision) => decision.key === key);
  return at === -1 ? queue[0] : queue.at((at + by) % queue.length);
}

/** Goes through the queue, and then through the decisions that were put off, the longest ago first. */
export function nextAfter(inbox: Inbox, key: string | undefined): Decision | undefined {
  const queue = queueOf(inbox);
  const putOffAt = ({ dismissals }: Decision) => dismissals.at(-1)?.at ?? 0;
  const dismissed = inbox.open().filter(({ status }) => status === "dismissed");
  const at = queue.findIndex((decision) => decision.key === key);
  return queue[at + 1] ?? dismissed.sort((a, b) => putOffAt(a) - putOffAt(b))[0] ?? queue[0];
}
