import type { Log } from "../../base/log";
import { fateOf } from "../../base/processes";
import type { Caller } from "../../decisions/caller";
import { ConnectionClosed } from "../../protocol/peer";
import { MAY_HAVE_ARRIVED } from "../../sessions/lifecycle";
import type { Delivery } from "../../sessions/report";
import { hasEnded, isIdle, type Message, type Session } from "../../sessions/session";
import type { SessionBook } from "../../sessions/session-book";
import type { Link, Links } from "./links";

interface CourierParts {
  links: Links;
  /** Takes in this caller's reports, and waits for no other's. Resolves with whether it could. */
  catchUp(caller: Caller | undefined): Promise<boolean>;
  closing: AbortSignal;
  log: Log;
}

const UNCONFIRMED: Delivery = { status: "refused", reason: MAY_HAVE_ARRIVED };
const RETRY_MS = 2_000;

/**
 * Hands queued messages to their sessions' links, at most once. That a link has been given a message is stored before
 * it is. After a lost connection only that same link is asked again, and it remembers what it did.
 */
export class Courier {
  readonly #underWay = new Set<string>();
  /** By session: the link that found the agent busy, and the state then. It is tried again when either has changed. */
  readonly #foundBusy = new Map<string, { link: Link; since: number }>();

  constructor(private readonly parts: CourierParts) {}

  /** For whenever the session or a link has changed. */
  review(book: SessionBook, key: string): void {
    if (this.#underWay.has(key) || !this.#isDue(book.get(key))) return;
    this.#underWay.add(key);
    const again = () => {
      this.#underWay.delete(key);
      this.review(book, key);
    };
    this.#serve(book, key).then(again, (error: unknown) => {
      if (!(error instanceof ConnectionClosed)) this.parts.log("A message could not be handed over.", { error });
      setTimeout(again, error instanceof ConnectionClosed ? 0 : RETRY_MS).unref();
    });
  }

  #isDue(session: Session | undefined): boolean {
    const link = session && this.parts.links.to(session.caller);
    if (!link || hasEnded(session) || this.parts.closing.aborted) return false;
    // A link can outlive its agent. The watchdog is about to end such a session.
    if (fateOf(session.caller) === "gone") return false;
    return !session.isLinked || this.#nextFor(session, link) !== undefined;
  }

  #nextFor(session: Session, link: Link): Message | undefined {
    const [message] = session.messages;
    const busy = this.#foundBusy.get(session.key);
    const isStillBusy = busy?.link === link && busy.since === session.since;
    return message?.sentBy !== undefined || (isIdle(session) && !isStillBusy) ? message : undefined;
  }

  async #serve(book: SessionBook, key: string): Promise<void> {
    // A report that the session has ended, or has begun another turn, may be waiting to be read.
    if (!(await this.parts.catchUp(book.get(key)?.caller))) throw new Error("Its session is not up to date.");
    const linked = await book.change(key, (now) => (this.#isDue(now) ? { type: "linked", at: Date.now() } : undefined));
    const link = linked && this.parts.links.to(linked.caller);
    if (!link) return;
    const session = await book.change(key, (now) => {
      const next = this.#nextFor(now, link);
      return next && { type: "sending", id: next.id, link: next.sentBy ?? link.id, at: Date.now() };
    });
    const message = session?.messages[0];
    if (!session || message?.sentBy === undefined) return;

    const [{ id, text }, at] = [message, Date.now()];
    const delivery =
      message.sentBy === link.id
        ? await link.channel.request("deliver", { id, text, caller: session.caller })
        : UNCONFIRMED;
    if (delivery.status === "busy") this.#foundBusy.set(key, { link, since: session.since });
    else this.#foundBusy.delete(key);
    await book.change(key, () => ({ type: "sent", id, delivery, at }));
  }
}
