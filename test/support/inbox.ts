import { randomUUID } from "node:crypto";
import { Inbox } from "../../src/decisions/inbox";
import { memoryStore } from "../../src/decisions/memory-store";
import { parseRequest } from "../../src/decisions/requests/request";

export const DIGEST = "ab".repeat(32);
export const caller = (id, more) => ({ id, client: "agent", label: "Agent", folder: "/project", ...more });
export const newCall = (signal = new AbortController().signal) => ({ id: randomUUID(), signal });

/** An inbox with shorthands for a caller's side of it. Callers in `gone` count as dead. */
export function createInbox(store = memoryStore()) {
  const gone = new Set();
  const inbox = new Inbox({ store, now: () => Date.now(), isGone: ({ id }) => gone.has(id) });
  const ask = (who, args) => inbox.ask(caller(who), parseRequest({ question: "Go?", options: ["Yes", "No"], ...args }));
  const collect = (decision, call = newCall()) => inbox.wait(decision, call, AbortSignal.abort());
  return { inbox, gone, ask, collect };
}
