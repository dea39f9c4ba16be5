import { setImmediate as nextTurn } from "node:timers/promises";
import type { Subscription } from "../base/emitter";
import { messageOf } from "../base/errors";
import { serial } from "../base/serial";
import { Unconfirmed, type Desk, type Intent, type Item } from "../decisions/desk/desk";
import { BLANK_DRAFT, type Typed } from "../decisions/form";
import { isOpen, isReplied } from "../decisions/lifecycle";
import type { FromPage, ToPage } from "../protocol/page-messages";
import { Drafts } from "./drafts";
import { CLOSED, nextKey, step, type FormEffect, type FormEvent } from "./form-state";
import { formScreen, recordScreen, statusOf, type Display } from "./screens";

/** Where a form is shown: a panel in the editor, or a paired browser. */
export interface Surface extends Display {
  readonly staysOpen: boolean;
  readonly isCovered: boolean;
  /** The paired device, for history. */
  readonly device?: string;
  /** Makes sure that there is a page. It never takes the focus. */
  open(): void;
  post(message: ToPage): void;
  close(): void;
  takeFocus(cameFrom: { terminal: boolean } | undefined): void;
  returnFocus(): void;
  /** What leads out of the page. */
  follow(message: Outward, item: Item): Promise<unknown>;
}

export type Outward = Extract<FromPage, { type: "link" | "diff" | "terminal" }>;

/** Runs one form: it feeds the desk's changes and the page's messages to `step`, and does what that says. */
export class FormSession {
  readonly #drafts: Drafts;
  readonly #subscriptions: Subscription[];
  readonly #drawInTurn = serial();
  readonly #actInTurn = serial();
  #state = CLOSED;
  /** The shown decision as it was last saved. One that is collected leaves the desk in the same step. */
  #lastSaved: Item | undefined;
  /** What the page holds, so that it is told only of differences. */
  #onPage = { key: "", status: "", typed: "", isTypedHere: false };
  #catchUp: NodeJS.Immediate | undefined;
  #linger: NodeJS.Timeout | undefined;

  constructor(
    private readonly desk: Desk,
    private readonly surface: Surface,
  ) {
    this.#drafts = new Drafts(desk, (error) => surface.post({ type: "problem", text: messageOf(error) }));
    this.#subscriptions = [
      desk.onSaved(({ item }) => item.decision.key === this.shownKey && (this.#lastSaved = item)),
      // Deferred, so that the two halves of a supersede are seen together. And behind the person's own act, whose
      // outcome tells whether it was they who ended the decision.
      desk.onChange(() => {
        this.#catchUp ??= setImmediate(() => {
          this.#catchUp = undefined;
          void this.#actInTurn(async () => this.#follow(false));
        });
      }),
    ];
  }

  get shownKey(): string | undefined {
    return this.#state.shown?.decision.key;
  }

  /** Whether the person can see the queue, and so would see it grow. */
  get isVisible(): boolean {
    return this.#state.shown?.decision.status === "pending" && this.#state.hasRoom && !this.surface.isCovered;
  }

  /** Shows the queue without taking the focus, and never in place of a form that is already up. */
  present(key?: string): void {
    this.dispatch({ type: "arrived", key });
  }

  /** The person asked for this decision, so the form takes the focus. */
  async open(key: string, fromTerminal = false): Promise<void> {
    if (this.desk.item(key)?.decision.status !== "pending") await this.desk.act({ type: "reopen", key });
    this.dispatch({ type: "opened", key, fromTerminal });
  }

  nextKey(): string | undefined {
    return nextKey(this.#state, this.desk.items());
  }

  dispatch(event: FormEvent): void {
    const { staysOpen, isCovered } = this.surface;
    const [state, ...effects] = step(this.#state, event, { items: this.desk.items(), staysOpen, isCovered });
    this.#state = state;
    for (const effect of effects) this.#perform(effect);
  }

  /** Resolves once the message has had its effect, or the page has been told why not. */
  async receive(message: FromPage): Promise<void> {
    if ("typed" in message) this.#noteTyping(message.key, message.typed);
    try {
      await this.#handle(message);
    } catch (error) {
      const isReply = message.type === "submit" || message.type === "decline" || message.type === "handOver";
      const text = `${isReply && !(error instanceof Unconfirmed) ? "Nothing was sent. " : ""}${messageOf(error)}`;
      this.#draw(() => this.surface.post({ type: "problem", text }));
    }
  }

  async dispose(): Promise<void> {
    for (const subscription of this.#subscriptions) subscription.dispose();
    clearImmediate(this.#catchUp);
    clearTimeout(this.#linger);
    this.#state = CLOSED;
    this.surface.close();
    await this.#drafts.flush();
  }

  #handle(message: FromPage): Promise<unknown> | void {
    const { device } = this.surface;
    switch (message.type) {
      case "ready":
        return this.#perform({ type: "show" });
      case "presence":
        return this.dispatch(message);
      case "move":
        return this.dispatch({ type: "moved", by: message.by });
      case "draft":
        return;
      case "submit":
      case "decline":
        return this.#act({ type: message.type, key: message.key, device, ...message.typed });
      case "later":
      case "chat":
        return this.#act({ type: "dismiss", key: message.key, via: message.type });
      case "handOver":
        return this.#act({ ...message, device });
      case "discard":
      case "takeBack":
        return this.#act({ type: message.type, key: message.key });
      case "attach":
      case "detach":
        return this.#act(message);
      case "link":
      case "diff":
      case "terminal":
        return this.#state.shown && this.surface.follow(message, this.#state.shown);
    }
  }

  /** In order, so that a submit waits for the image pasted just before it. */
  #act(intent: Intent): Promise<void> {
    return this.#actInTurn(async () => {
      await this.desk.act(intent).catch((error: unknown) => {
        this.#follow(false);
        throw error;
      });
      if (intent.type === "submit" || intent.type === "decline") this.#drafts.forget(intent.key);
      this.#follow(intent.key === this.shownKey);
    });
  }

  #follow(isOwnAct: boolean): void {
    const key = this.shownKey;
    if (key === undefined) return;
    const saved = this.#lastSaved?.decision.key === key ? this.#lastSaved : undefined;
    const live = this.desk.item(key);
    // Only the saved item still has the draft of a decision that has ended.
    const latest = saved && !isOpen(saved.decision) && !(live && isOpen(live.decision)) ? saved : live;
    this.dispatch({ type: "changed", latest: latest && this.#withOwnTyping(latest), isOwnAct });
  }

  #withOwnTyping(item: Item): Item {
    const { decision, draft } = item;
    const unsaved = this.#drafts.unsaved(decision.key);
    // A draft that was typed elsewhere went with the reply that was given there, and is not lost.
    const wentWithReply = isReplied(decision) && !this.#onPage.isTypedHere;
    return { ...item, draft: wentWithReply ? BLANK_DRAFT : { ...draft, ...unsaved } };
  }

  #noteTyping(key: string, typed: Typed): void {
    if (key === this.#onPage.key) {
      if (fingerprint(typed) === this.#onPage.typed) return;
      Object.assign(this.#onPage, { typed: fingerprint(typed), isTypedHere: true });
    }
    this.#drafts.type(key, typed);
  }

  #perform(effect: FormEffect): void {
    const { surface } = this;
    switch (effect.type) {
      case "show":
        if (!this.#state.shown) return;
        surface.open();
        return this.#draw(() => this.#show());
      case "update":
        return this.#draw(() => this.#update());
      case "close":
        return surface.close();
      case "takeFocus":
        surface.takeFocus(effect.cameFrom);
        return queueMicrotask(() => this.#draw(() => surface.post({ type: "focus" })));
      case "returnFocus":
        return surface.returnFocus();
      case "linger":
        clearTimeout(this.#linger);
        this.#linger = setTimeout(() => this.dispatch({ type: "lingered" }), effect.ms);
        return;
      case "putOff":
        // If that fails the decision stays pending, which loses nothing.
        return void this.desk.act({ type: "dismiss", key: effect.key, via: "closed" }).catch(() => {});
    }
  }

  #draw(draw: () => Promise<void> | void): void {
    this.#drawInTurn(async () => draw()).catch((error: unknown) =>
      this.surface.post({ type: "problem", text: messageOf(error) }),
    );
  }

  async #show(): Promise<void> {
    // A new question's call begins to wait in this turn, and the form should say so from its first frame.
    await nextTurn();
    const { shown, notice } = this.#state;
    if (!shown) return;
    const { decision } = shown;
    const { key } = decision;
    if (!isOpen(decision)) {
      this.#onPage = { key: "", status: "", typed: "", isTypedHere: false };
      return this.surface.post({ type: "show", screen: await recordScreen(decision, this.surface, false), notice });
    }
    const item = this.#withOwnTyping(this.desk.item(key) ?? shown);
    const screen = await formScreen(item, this.surface);
    const status = statusOf(this.desk.items(), item, this.surface);
    this.#onPage = { key, status: JSON.stringify(status), typed: fingerprint(screen.typed), isTypedHere: false };
    this.surface.post({ type: "show", screen, status, notice });
  }

  #update(): void {
    const { key } = this.#onPage;
    const item = key === this.shownKey ? this.desk.item(key) : undefined;
    if (!item || !isOpen(item.decision)) return;
    const status = statusOf(this.desk.items(), item, this.surface);
    if (JSON.stringify(status) !== this.#onPage.status) this.surface.post({ type: "status", status });
    this.#onPage.status = JSON.stringify(status);

    // A secret is never in the stored draft, so that draft says nothing of what was typed.
    const isBeingTyped = this.#state.hasFocus || this.#drafts.unsaved(key) !== undefined;
    const hasSecret = item.decision.form.questions.some(({ secret }) => secret);
    if (isBeingTyped || hasSecret || fingerprint(item.draft) === this.#onPage.typed) return;
    const { entries, comments } = item.draft;
    Object.assign(this.#onPage, { typed: fingerprint(item.draft), isTypedHere: false });
    this.surface.post({ type: "typed", key, typed: { entries, comments } });
  }
}

function fingerprint({ entries, comments }: Typed): string {
  return JSON.stringify([entries.map(({ picked, text, none }) => [picked, text, none ?? false]), comments]);
}
