import { draftFrom, replyFrom } from "./answers/replies";
import { Emitter } from "../base/emitter";
import { BLANK_DRAFT, type Comment, type Draft, type Entry } from "./form";
import { checkRoom, findRepeated, newDecision, wasLeftTo, type Request } from "./identity";
import { advance, awaitsChat, canTakeBack, describeEnding, isOpen, settledAt } from "./lifecycle";
import type { Caller, Decision, DecisionEvent, Dismissal, Ending, OpenDecision, Reply } from "./lifecycle";
import { receiptOf, type Receipt } from "./receipt";
import { messageOf } from "../base/errors";
import { Refusal } from "./refusal";
import { answersWithoutSecrets, draftWithoutSecrets } from "./answers/secrets";
import { serial } from "../base/serial";
import type { Store } from "./store";
import { Waiters, type Call } from "./waiters";
import { Unconfirmed } from "./desk/desk";

export const WINDOW_CLOSED = "The window was reloaded or closed.";

const DISCARDED: Ending = { status: "cancelled", reason: "The user discarded it.", isDiscarded: true };

const NOTICE_LIFE_MS = 24 * 3_600_000;

type Extras = { comments?: Comment[]; device?: string };

interface InboxParts {
  store: Store;
  now(): number;
  isGone(this: void, caller: Caller): boolean;
}

/** The only writer of decisions. Changes run one at a time, and each is saved before anyone is told of it. */
export class Inbox {
  /** The open and the uncollected decisions, oldest first. */
  readonly #live = new Map<string, Decision>();
  readonly #drafts = new Map<string, Draft>();
  readonly #changed = new Emitter();
  readonly #saved = new Emitter<{ decision: Decision; isNew: boolean }>();
  readonly #waiters = new Waiters(() => this.#changed.emit());
  readonly #inTurn = serial();

  /** Anything that the person can see has changed. */
  readonly onChange = this.#changed.subscribe;
  readonly onSaved = this.#saved.subscribe;

  /** How many decisions the last load cancelled, because their caller had ended with the window. */
  cutOff = 0;

  constructor(private readonly parts: InboxParts) {}

  load(): Promise<void> {
    return this.#inTurn(async () => {
      const stored = await this.parts.store.load();
      for (const { decision, draft } of stored.sort((a, b) => a.decision.createdAt - b.decision.createdAt)) {
        this.#live.set(decision.key, decision);
        if (draft && isOpen(decision)) this.#drafts.set(decision.key, draft);
      }
      this.cutOff = this.open().filter(({ caller }) => caller.transient).length;
      // A crash can fall between the two writes of a supersede, and it ends every transient caller.
      for (const { decision } of stored) {
        const replaced = this.#live.get(decision.replaces ?? "");
        if (replaced && isOpen(replaced)) await this.#endForCaller(replaced, { status: "superseded", by: decision.id });
        if (decision.caller.transient) await this.#endForCaller(decision, cancelled(WINDOW_CLOSED));
      }
      this.#changed.emit();
    });
  }

  /** Lets go of every decision, which stays stored for the next owner. */
  unload(): Promise<void> {
    return this.#inTurn(async () => {
      this.#waiters.wakeAll();
      for (const collection of [this.#live, this.#drafts]) collection.clear();
      this.#changed.emit();
    });
  }

  /** Resolves once every change asked for so far is done. */
  settled(): Promise<void> {
    return this.#inTurn(async () => {});
  }

  get(key: string): Decision | undefined {
    return this.#live.get(key);
  }

  all(): Decision[] {
    return [...this.#live.values()];
  }

  open(): OpenDecision[] {
    return this.all().filter(isOpen);
  }

  leftTo(caller: Caller): Decision[] {
    return this.all().filter((decision) => wasLeftTo(caller, decision, this.parts.isGone));
  }

  draftOf({ key }: Decision): Draft {
    return this.#drafts.get(key) ?? BLANK_DRAFT;
  }

  isWaitedFor(key: string): boolean {
    return this.#waiters.has(key);
  }

  // What a caller can do.

  /** Opens a decision, or returns the one that the request repeats. */
  ask(caller: Caller, request: Request): Promise<Decision> {
    return this.#inTurn(async () => {
      const sameId = request.id === undefined ? undefined : await this.#lookUp(caller, request.id);
      const repeated = findRepeated(sameId ? [sameId] : this.all(), caller, request, this.parts.isGone);
      if (!repeated) return this.#create(caller, request);
      const old = request.supersedes === undefined ? undefined : await this.#lookUp(caller, request.supersedes);
      if (old && isOpen(old)) await this.#endForCaller(old, { status: "superseded", by: repeated.id });
      return this.#bindTo(caller, repeated);
    });
  }

  find(caller: Caller, id: string): Promise<Decision> {
    return this.#inTurn(async () => this.#bindTo(caller, await this.#mustFind(caller, id)));
  }

  /** Waits for the person until `timeUp`, and collects the decision if it is final by then. */
  async wait(asked: Decision, call: Call, timeUp?: AbortSignal): Promise<Receipt> {
    // Boxed, so that the inbox's turn ends while the wait goes on.
    const { woken } = await this.#inTurn(async () => {
      const decision = await this.#refresh(asked);
      const isOver = !isOpen(decision) || call.signal.aborted || awaitsChat(decision);
      return { woken: isOver || timeUp?.aborted ? undefined : this.#waiters.wait(decision.key, call, timeUp) };
    });
    const decision = await woken;
    return decision ? receiptOf(decision) : this.#inTurn(async () => this.#deliver(await this.#refresh(asked), call));
  }

  withdraw(caller: Caller, id: string, call: Call): Promise<Receipt> {
    return this.#inTurn(async () => {
      const ending = cancelled("The agent withdrew it.");
      return this.#deliver(await this.#apply(await this.#mustFind(caller, id), { type: "end", ending }), call);
    });
  }

  /** Ends a decision whose in-process caller has stopped listening. */
  cancel(key: string, reason: string): Promise<void> {
    return this.#inTurn(async () => {
      const decision = this.#live.get(key);
      if (decision) await this.#endForCaller(decision, cancelled(reason));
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
      this.#publish(notice, false);
    });
  }

  wentOn(caller: Caller): Promise<void> {
    return this.#inTurn(() => this.#clearNotices(caller));
  }

  /** Takes back a new decision that its caller has not been told of, and will ask elsewhere. */
  retract(key: string): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#live.get(key)?.revision !== 1) return;
      await this.parts.store.remove(key);
      this.#live.delete(key);
      this.#changed.emit();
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
      const ended = await this.#apply(decision, { type: "end", ending: DISCARDED });
      return this.parts.isGone(decision.caller) ? this.#apply(ended, { type: "archive" }) : ended;
    });
  }

  dismiss(key: string, via: Dismissal["via"]): Promise<Decision> {
    return this.#onOpen(key, async (decision) => {
      const dismissed = await this.#apply(decision, { type: "dismiss", via });
      if (via === "chat") this.#waiters.wake(key);
      return dismissed;
    });
  }

  reopen(key: string): Promise<Decision> {
    return this.#onOpen(key, (decision) => this.#apply(decision, { type: "reopen" }));
  }

  /** It takes its turn like a collection does, so exactly one of the two wins. */
  takeBack(key: string): Promise<Decision> {
    return this.#inTurn(async () => {
      const decision = this.#live.get(key);
      if (!decision || !canTakeBack(decision)) throw new Error("Too late: that answer is no longer here to take back.");
      const draft = draftFrom(decision.form, decision);
      await this.parts.store.saveDraft(key, draft).catch(refuseUnsaved);
      this.#drafts.set(key, draft);
      return this.#apply(decision, { type: "takeBack" });
    });
  }

  archive(key: string): Promise<void> {
    return this.#inTurn(async () => {
      const decision = this.#live.get(key);
      if (decision) await this.#apply(decision, { type: "archive" });
    });
  }

  /** The draft stays in memory even if it cannot be saved. */
  saveDraft(key: string, change: (draft: Draft) => Draft): Promise<void> {
    return this.#inTurn(async () => {
      const decision = this.#live.get(key);
      if (!decision || !isOpen(decision)) return;
      const draft = draftWithoutSecrets(decision.form, change(this.draftOf(decision)));
      this.#drafts.set(key, draft);
      this.#changed.emit();
      await this.parts.store.saveDraft(key, draft).catch(refuseUnsaved);
    });
  }

  #onOpen(key: string, act: (decision: OpenDecision) => Promise<Decision>): Promise<Decision> {
    return this.#inTurn(() => {
      const decision = this.#live.get(key);
      if (decision && isOpen(decision)) return act(decision);
      throw new Error(`That decision is no longer open here. ${decision ? describeEnding(decision) : ""}`.trim());
    });
  }

  #reply(key: string, status: Reply["status"], entries: Entry[], { comments, device }: Extras): Promise<Decision> {
    return this.#onOpen(key, async (decision) => {
      const { form } = decision;
      const draft = this.draftOf(decision);
      const reply = replyFrom(form, status, { ...draft, entries, comments: comments ?? draft.comments }, device);
      if (form.prompt && !this.#waiters.has(key)) throw new Error("The agent is no longer waiting for this.");
      if (reply.status === "declined") return this.#apply(decision, { type: "end", ending: reply });
      if (form.questions.some(({ secret }) => secret) && !this.#waiters.has(key))
        throw new Error("A secret is never stored, and nobody is waiting for it.");
      const stored = { ...reply, answers: answersWithoutSecrets(form, reply.answers) };
      return this.#apply(decision, { type: "end", ending: stored }, reply);
    });
  }

  async #create(caller: Caller, request: Request): Promise<Decision> {
    const { supersedes } = request;
    const old =
      supersedes === undefined
        ? undefined
        : ((await this.#lookUp(caller, supersedes)) ??
          this.leftTo(caller).find(({ id }) => id === supersedes) ??
          unknownDecision(supersedes));
    checkRoom(
      this.open().filter((decision) => decision !== old),
      caller,
      request,
    );
    const decision = newDecision(caller, request, old && { decision: old, draft: this.draftOf(old) }, this.parts.now());
    await this.parts.store.save(decision).catch(refuseUnsaved);
    try {
      if (old && isOpen(old)) await this.#endForCaller(old, { status: "superseded", by: decision.id });
    } catch (error) {
      await this.parts.store.remove(decision.key).catch(refuseUnsaved);
      throw error;
    }
    this.#publish(decision, true);
    await this.#clearNotices(caller).catch(() => {});
    return decision;
  }

  /** The caller's own, and any so old that its agent is not coming back. */
  async #clearNotices({ id }: Caller): Promise<void> {
    for (const each of this.all().filter(({ status }) => status === "notice")) {
      const isStale = this.parts.now() - each.createdAt > NOTICE_LIFE_MS;
      if (each.caller.id === id || isStale) await this.#apply(each, { type: "archive" });
    }
  }

  async #bindTo(caller: Caller, decision: Decision): Promise<Decision> {
    const isSame = decision.caller.id === caller.id && decision.caller.pid === caller.pid;
    return isSame ? decision : this.#apply(decision, { type: "adopt", caller });
  }

  async #deliver(decision: Decision, call: Call): Promise<Receipt> {
    call.signal.throwIfAborted();
    if (!isOpen(decision) && decision.collected?.calls.includes(call.id) === false) {
      return { ...receiptOf(decision), replayed: true };
    }
    const event: DecisionEvent = isOpen(decision) ? { type: "hear" } : { type: "collect", calls: [call.id] };
    return receiptOf(await this.#apply(decision, event));
  }

  /** The caller brought this ending about or is gone, so it goes straight to history. */
  async #endForCaller(decision: Decision, ending: Ending): Promise<void> {
    const now = this.parts.now();
    const ended = advance(decision, { type: "end", ending }, now);
    const calls = this.#waiters.callsOf(decision.key);
    await this.#commit(
      decision,
      advance(ended, calls.length > 0 ? { type: "collect", calls } : { type: "archive" }, now),
    );
  }

  async #apply(decision: Decision, event: DecisionEvent, unredacted?: Ending): Promise<Decision> {
    const now = this.parts.now();
    let next = advance(decision, event, now);
    if (next === decision) return decision;
    // A waiting call collects in the same write, so the receipt costs one fsync.
    const calls = this.#waiters.callsOf(decision.key);
    if (calls.length > 0) next = advance(next, { type: "collect", calls }, now);
    await this.#commit(decision, next, unredacted);
    return next;
  }

  async #commit(before: Decision, decision: Decision, unredacted?: Ending): Promise<void> {
    await this.parts.store.save(decision, before).catch(refuseUnsaved);
    if (!isOpen(decision)) this.#waiters.wake(decision.key, { ...decision, ...unredacted });
    this.#publish(decision, false);
  }

  #publish(decision: Decision, isNew: boolean): void {
    const { key } = decision;
    if (settledAt(decision) === undefined) this.#live.set(key, decision);
    else this.#live.delete(key);
    this.#saved.emit({ decision, isNew });
    if (!isOpen(decision)) this.#drafts.delete(key);
    this.#changed.emit();
  }

  /** The present state of a decision, as long as it still belongs to the caller that asked. */
  async #refresh({ key, caller, id }: Decision): Promise<Decision> {
    const live = this.#live.get(key);
    return live?.caller.id === caller.id ? live : this.#mustFind(caller, id);
  }

  async #mustFind(caller: Caller, id: string): Promise<Decision> {
    return (await this.#lookUp(caller, id)) ?? unknownDecision(id);
  }

  async #lookUp(caller: Caller, id: string): Promise<Decision | undefined> {
    const live = this.all().find((decision) => decision.id === id && decision.caller.id === caller.id);
    return live ?? this.parts.store.findInHistory(caller.id, id).catch(refuseUnsaved);
  }
}

function cancelled(reason: string): Ending {
  return { status: "cancelled", reason };
}

function refuseUnsaved(error: unknown): never {
  if (error instanceof Unconfirmed) throw error;
  throw new Refusal("storage_failed", `The decision could not be saved: ${messageOf(error)}`);
}

function unknownDecision(id: string): never {
  const message = `This caller has no decision "${id.slice(0, 200)}". After a restart, repeat the ask_user call to take it over.`;
  throw new Refusal("unknown_decision", message);
}
