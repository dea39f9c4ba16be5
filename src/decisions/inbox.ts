import { serial } from "../base/serial";
import { draftFrom, replyFrom } from "./answers/replies";
import { BLANK_DRAFT, hasSecret, type Comment, type Draft, type Entry, type Image } from "./form";
import { Holdings, refuseUnsaved, unknownDecision } from "./holdings";
import { checkRoom, findRepeated, newDecision, wasLeftTo, type Request } from "./identity";
import { advance, awaitsChat, canTakeBack, describeEnding, isOpen } from "./lifecycle";
import type { Caller, Decision, Dismissal, Ending, OpenDecision, Reply } from "./lifecycle";
import { LIMITS } from "./limits";
import { receiptOf, type Receipt } from "./receipt";
import type { Store } from "./store";
import type { Call } from "./waiters";

export const WINDOW_CLOSED = "The window was reloaded or closed.";

const DISCARDED: Ending = { status: "cancelled", reason: "The user discarded it.", isDiscarded: true };

const NOTICE_LIFE_MS = 24 * 3_600_000;

type Extras = { comments?: Comment[]; device?: string };

interface InboxParts {
  store: Store;
  now(): number;
  isGone(this: void, caller: Caller): boolean;
}

/** The only writer of decisions: all that a caller or the person can do to one, one act at a time. */
export class Inbox {
  readonly #held: Holdings;
  readonly #inTurn = serial();

  /** Anything that the person can see has changed. */
  readonly onChange: Holdings["changed"]["subscribe"];
  readonly onSaved: Holdings["saved"]["subscribe"];
  readonly onArriving: Holdings["arrived"]["subscribe"];

  /** How many decisions the last load cancelled, because their caller had ended with the window. */
  cutOff = 0;

  constructor(private readonly parts: InboxParts) {
    this.#held = new Holdings(parts);
    this.onChange = this.#held.changed.subscribe;
    this.onSaved = this.#held.saved.subscribe;
    this.onArriving = this.#held.arrived.subscribe;
  }

  load(): Promise<void> {
    return this.#inTurn(async () => {
      const stored = await this.parts.store.load();
      for (const { decision, draft } of stored.sort((a, b) => a.decision.createdAt - b.decision.createdAt)) {
        this.#held.live.set(decision.key, decision);
        if (draft && isOpen(decision)) this.#held.drafts.set(decision.key, draft);
      }
      this.cutOff = this.open().filter(({ caller }) => caller.transient).length;
      // A crash can fall between the two writes of a supersede, and it ends every transient caller.
      for (const { decision } of stored) {
        const replaced = this.#held.live.get(decision.replaces ?? "");
        if (replaced && isOpen(replaced))
          await this.#held.endForCaller(replaced, { status: "superseded", by: decision.id });
        if (decision.caller.transient) await this.#held.endForCaller(decision, cancelled(WINDOW_CLOSED));
      }
      this.#held.changed.emit();
    });
  }

  /** Lets go of every decision, which stays stored for the next owner. */
  unload(): Promise<void> {
    return this.#inTurn(async () => {
      this.#held.waiters.wakeAll();
      for (const collection of [this.#held.live, this.#held.drafts]) collection.clear();
      this.#held.changed.emit();
    });
  }

  /** Resolves once every change asked for so far is done. */
  settled(): Promise<void> {
    return this.#inTurn(async () => {});
  }

  get(key: string): Decision | undefined {
    return this.#held.live.get(key);
  }

  all(): Decision[] {
    return [...this.#held.live.values()];
  }

  /** For the person, who also sees a new decision while it is being saved. */
  shown(key: string): Decision | undefined {
    return this.#held.shown(key);
  }

  allShown(): Decision[] {
    return this.#held.allShown();
  }

  open(): OpenDecision[] {
    return this.all().filter(isOpen);
  }

  leftTo(caller: Caller): Decision[] {
    return this.all().filter((decision) => wasLeftTo(caller, decision, this.parts.isGone));
  }

  draftOf({ key }: Decision): Draft {
    return this.#held.drafts.get(key) ?? BLANK_DRAFT;
  }

  isWaitedFor(key: string): boolean {
    return this.#held.isWaitedFor(key);
  }

  // What a caller can do.

  /** Opens a decision, or returns the one that the request repeats. */
  ask(caller: Caller, request: Request, call?: Call): Promise<Decision> {
    return this.#inTurn(async () => {
      const own = await (request.id === undefined
        ? call && this.#held.collectedBy(call)
        : this.#held.lookUp(caller, request.id));
      const repeated = findRepeated(own ? [own] : this.all(), caller, request, this.parts.isGone);
      if (!repeated) return this.#create(caller, request);
      const old = request.supersedes === undefined ? undefined : await this.#held.lookUp(caller, request.supersedes);
      if (old && isOpen(old)) await this.#held.endForCaller(old, { status: "superseded", by: repeated.id });
      return this.#held.bindTo(caller, repeated);
    });
  }

  find(caller: Caller, id: string): Promise<Decision> {
    return this.#inTurn(async () => this.#held.bindTo(caller, await this.#held.mustFind(caller, id)));
  }

  /** Waits for the person until `timeUp`, and collects the decision if it is final by then. */
  async wait(asked: Decision, call: Call, timeUp?: AbortSignal): Promise<Receipt> {
    // Boxed, so that the inbox's turn ends while the wait goes on.
    const { woken } = await this.#inTurn(async () => {
      const decision = await this.#held.refresh(asked);
      const isOver = !isOpen(decision) || call.signal.aborted || awaitsChat(decision);
      return { woken: isOver || timeUp?.aborted ? undefined : this.#held.waiters.wait(decision.key, call, timeUp) };
    });
    const decision = await woken;
    return decision
      ? receiptOf(decision)
      : this.#inTurn(async () => this.#held.deliver(await this.#held.refresh(asked), call));
  }

  withdraw(caller: Caller, id: string, call: Call): Promise<Receipt> {
    return this.#inTurn(async () => {
      const ending = cancelled("The agent withdrew it.");
      return this.#held.deliver(
        await this.#held.apply(await this.#held.mustFind(caller, id), { type: "end", ending }),
        call,
      );
    });
  }

  /** Ends a decision whose in-process caller has stopped listening. */
  cancel(key: string, reason: string): Promise<void> {
    return this.#inTurn(async () => {
      const decision = this.#held.live.get(key);
      if (decision) await this.#held.endForCaller(decision, cancelled(reason));
    });
  }

  /** Tells of a finished turn. A caller has one notice at a time. */
  notify(caller: Caller, request: Request): Promise<void> {
    return this.#inTurn(async () => {
      await this.#clearNotices(caller);
      const now = this.parts.now();
      const notice = advance(
        newDecision(caller, request, undefined, now),
        { type: "end", ending: { status: "notice" } },
        now,
      );
      await this.parts.store.save(notice).catch(refuseUnsaved);
      this.#held.publish(notice, false);
    });
  }

  wentOn(caller: Caller): Promise<void> {
    return this.#inTurn(() => this.#clearNotices(caller));
  }

  /** Takes back a new decision that its caller has not been told of, and will ask elsewhere. */
  retract(key: string): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#held.live.get(key)?.revision !== 1) return;
      await this.parts.store.remove(key);
      this.#held.live.delete(key);
      this.#held.changed.emit();
    });
  }

  // What the person can do. Each rejects with a message for them.

  submit(key: string, entries: Entry[], extras: Extras = {}): Promise<Decision> {
    return this.#reply(key, "answered", entries, extras);
  }

  decline(key: string, entries: Entry[], extras: Extras = {}): Promise<Decision> {
    return this.#reply(key, "declined", entries, extras);
  }

  discard(key: string): Promise<Decision> {
    return this.#onOpen(key, async (decision) => {
      const ended = await this.#held.apply(decision, { type: "end", ending: DISCARDED });
      return this.parts.isGone(decision.caller) ? this.#held.apply(ended, { type: "archive" }) : ended;
    });
  }

  dismiss(key: string, via: Dismissal["via"]): Promise<Decision> {
    return this.#onOpen(key, async (decision) => {
      const dismissed = await this.#held.apply(decision, { type: "dismiss", via });
      if (via === "chat") this.#held.waiters.wake(key);
      return dismissed;
    });
  }

  reopen(key: string): Promise<Decision> {
    return this.#onOpen(key, (decision) => this.#held.apply(decision, { type: "reopen" }));
  }

  /** It takes its turn like a collection does, so exactly one of the two wins. */
  takeBack(key: string): Promise<Decision> {
    return this.#inTurn(async () => {
      const decision = this.#held.live.get(key);
      if (!decision || !canTakeBack(decision)) throw new Error("Too late: that answer is no longer here to take back.");
      const draft = draftFrom(decision.form, decision);
      await this.parts.store.saveDraft(key, draft).catch(refuseUnsaved);
      this.#held.drafts.set(key, draft);
      return this.#held.apply(decision, { type: "takeBack" });
    });
  }

  archive(key: string): Promise<void> {
    return this.#inTurn(async () => {
      const decision = this.#held.live.get(key);
      if (decision) await this.#held.apply(decision, { type: "archive" });
    });
  }

  saveDraft(key: string, change: (draft: Draft) => Draft): Promise<void> {
    return this.#inTurn(async () => {
      const decision = this.#held.live.get(key);
      if (decision && isOpen(decision)) await this.#held.keepDraft(decision, change(this.draftOf(decision)));
    });
  }

  /** `store` runs only while the decision is open, so that no image is left behind by one that has ended. */
  attach(key: string, store: () => Promise<Image>): Promise<void> {
    return this.#onOpen(key, async (decision) => {
      const [image, draft] = [await store(), this.draftOf(decision)];
      const others = draft.images.filter(({ path }) => path !== image.path);
      if (others.length >= LIMITS.images) throw new Error(`An answer can have at most ${LIMITS.images} images.`);
      await this.#held.keepDraft(decision, { ...draft, images: [...others, image] });
    });
  }

  #onOpen<Result>(key: string, act: (decision: OpenDecision) => Promise<Result>): Promise<Result> {
    return this.#inTurn(() => {
      const decision = this.#held.live.get(key);
      if (decision && isOpen(decision)) return act(decision);
      throw new Error(`That decision is no longer open here. ${decision ? describeEnding(decision) : ""}`.trim());
    });
  }

  #reply(key: string, status: Reply["status"], entries: Entry[], { comments, device }: Extras): Promise<Decision> {
    return this.#onOpen(key, async (decision) => {
      const { form } = decision;
      const draft = this.draftOf(decision);
      const reply = replyFrom(form, status, { ...draft, entries, comments: comments ?? draft.comments }, device);
      const isWaitedFor = this.#held.waiters.has(key);
      if (decision.fromHook && !isWaitedFor) throw new Error("The agent is no longer waiting for this.");
      if (reply.status === "answered" && hasSecret(form) && !isWaitedFor)
        throw new Error("A secret is never stored, and nobody is waiting for it.");
      return this.#held.apply(decision, { type: "end", ending: reply });
    });
  }

  async #create(caller: Caller, request: Request): Promise<Decision> {
    const { supersedes } = request;
    const old =
      supersedes === undefined
        ? undefined
        : ((await this.#held.lookUp(caller, supersedes)) ??
          this.leftTo(caller).find(({ id }) => id === supersedes) ??
          unknownDecision(supersedes));
    checkRoom(
      this.open().filter((decision) => decision !== old),
      caller,
      request,
    );
    const decision = newDecision(caller, request, old && { decision: old, draft: this.draftOf(old) }, this.parts.now());
    await (old && isOpen(old) ? this.#held.addInPlaceOf(old, decision) : this.#held.add(decision));
    await this.#clearNotices(caller).catch(() => {});
    return decision;
  }

  /** The caller's own, and any so old that its agent is not coming back. */
  async #clearNotices({ id }: Caller): Promise<void> {
    for (const each of this.all().filter(({ status }) => status === "notice")) {
      const isStale = this.parts.now() - each.createdAt > NOTICE_LIFE_MS;
      if (each.caller.id === id || isStale) await this.#held.apply(each, { type: "archive" });
    }
  }
}

function cancelled(reason: string): Ending {
  return { status: "cancelled", reason };
}
