import type { Subject } from "../decisions/lookup";

/** A decision that the hub has taken, or may have, and whose final receipt has not come. */
export interface Unfinished {
  callerId: string;
  /** Missing until the hub has said it, if the caller gave none. */
  id?: string;
  /** Stands for all that was asked, with its scope. */
  request?: string;
  /**
   * A call whose connection was lost. The hub may have recorded it as having collected the answer. So the next call
   * about this decision takes its id, and gets the answer as news and not as a replay.
   */
  lostCall?: { id: string; firstSentAt: number };
}

/** The entry for the decision that a call is about, or a new one that is not yet among them. */
export function entryFor(entries: Set<Unfinished>, callerId: string, subject: Subject): Unfinished {
  const { id, contentHash, scopeDigest, supersedes } = subject;
  const request = contentHash && JSON.stringify([contentHash, scopeDigest, supersedes]);
  const isIt = (entry: Unfinished) =>
    id !== undefined && entry.id !== undefined ? entry.id === id : request !== undefined && entry.request === request;
  return [...entries].findLast((entry) => entry.callerId === callerId && isIt(entry)) ?? { callerId, id, request };
}
