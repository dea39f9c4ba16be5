import { setImmediate as nextTurn } from "node:timers/promises";
import type * as vscode from "vscode";
import type { Subscription } from "../../base/emitter";
import type { Inbox } from "../../decisions/inbox";
import { isOpen, type Decision } from "../../decisions/lifecycle";
import { messageOf } from "../../base/errors";
import { serial } from "../../base/serial";
import type { Images } from "../../storage/images";
import { columnForForm } from "../columns";
import { Drafts } from "./drafts";
import { FocusReturn } from "./focus-return";
import { openLink } from "../context/links";
import type { FromPage, Notice, Status } from "../../protocol/page-messages";
import { noticeOf } from "./notice";
import { Page } from "./page";
import { neighbourOf, nextAfter, queueOf } from "./queue";
import { reportFailure } from "../report";
import { formScreen, recordScreen, statusOf } from "./screens";
import { settings } from "../settings";

export interface FormPanelParts {
  inbox: Inbox;
  images: Images;
  extensionUri: vscode.Uri;
  openDiff(job: string, file: string): Promise<void>;
}

const LINGER_MS = 1_500;

/** The one panel in which pending decisions queue. It shows what the inbox holds and passes intents back. */
export class FormPanel {
  readonly #inbox: Inbox;
  readonly #drafts: Drafts;
  readonly #focus = new FocusReturn();
  readonly #subscriptions: Subscription[];
  readonly #renderInTurn = serial();
  readonly #handleInTurn = serial();
  #page: Page | undefined;
  /** The decision on screen, as last saved. It is final while its outcome is shown. */
  #shown: Decision | undefined;
  #notice: Notice | undefined;
  #hasMovedOn = false;
  #wantsFocus = false;
  /** As the page reports it. A panel stays "active" while the person types in the terminal or the palette. */
  #hasFocus = false;
  #hasRoom = true;
  #sentStatus = "";
  #rendersDue = 0;
  #update: NodeJS.Immediate | undefined;
  #linger: NodeJS.Timeout | undefined;

  constructor(private readonly parts: FormPanelParts) {
    this.#inbox = parts.inbox;
    this.#drafts = new Drafts(parts.inbox, parts.images, (error) => this.#showProblem(messageOf(error)));
    this.#subscriptions = [
      this.#focus,
      this.#inbox.onSaved(({ decision }) => this.#follow(decision)),
      // Deferred, so that the two halves of a supersede are seen together.
      this.#inbox.onChange(() => (this.#update ??= setImmediate(() => this.#catchUp()))),
    ];
  }

  /** Whether the person can see the queue, and so would see it grow. */
  get isVisible(): boolean {
    return this.#shown?.status === "pending" && this.#page?.panel.visible === true && this.#hasRoom;
  }

  get shownKey(): string | undefined {
    return this.#shown?.key;
  }

  /** Shows the queue without taking the focus, and never in place of a form that is already up. */
  present(key?: string): void {
    if (this.#shown && isOpen(this.#shown)) return;
    const decision = queueOf(this.#inbox).find((each) => key === undefined || each.key === key);
    if (!decision) return;
    // A panel that was about to close may have been covered since. The question gets a new one, as it would a moment later.
    if (this.#linger && !this.#page?.panel.visible) this.#close();
    this.#show(decision);
  }

  /** The person asked for this decision, so the panel takes the focus. */
  async open(key: string, origin = { terminal: false }): Promise<void> {
    const decision = await this.#inbox.reopen(key);
    if (!this.#hasFocus) this.#focus.cameFrom(origin);
    this.#wantsFocus = true;
    this.#page?.panel.reveal();
    if (key === this.#shown?.key) return this.#passFocus();
    this.#notice = undefined;
    this.#show(decision);
  }

  /** The form on screen, or the one after it if the person is already there. */
  nextKey(): string | undefined {
    const shown = this.#shown;
    return (shown?.status === "pending" && !this.#hasFocus ? shown : nextAfter(this.#inbox, shown?.key))?.key;
  }

  async dispose(): Promise<void> {
    for (const subscription of this.#subscriptions) subscription.dispose();
    clearImmediate(this.#update);
    this.#close();
    await this.#drafts.flush();
  }

  #follow(decision: Decision): void {
    if (decision.key !== this.#shown?.key) return;
    const wasOpen = isOpen(this.#shown);
    this.#shown = decision;
    if (!wasOpen) return;
    this.#hasMovedOn = decision.status !== "pending";
    if (!this.#hasMovedOn) return;
    this.#notice = isOpen(decision) ? undefined : noticeOf(decision, this.#drafts.entriesOf(decision), this.#notice);
  }

  #catchUp(): void {
    this.#update = undefined;
    const shown = this.#shown;
    if (!shown) return;
    // Another window has taken the workspace over.
    if (isOpen(shown) && !this.#inbox.get(shown.key)) return this.#close();
    if (!this.#hasMovedOn) return this.#sendStatus();

    const queue = queueOf(this.#inbox);
    const next = queue.find(({ replaces }) => replaces === shown.key) ?? queue[0];
    if (isOpen(shown)) {
      if (this.#hasFocus) reportFailure(this.#focus.restore());
      return next ? this.#show(next) : this.#close();
    }
    this.#show(next ?? shown);
    // The person may be away, and what they had typed must not vanish unseen.
    if (next || settings.keepPanelOpen || this.#notice?.unsent) return;
    const readingTime = this.#notice?.tone === "warning" || !shown.collected ? LINGER_MS * 3 : LINGER_MS;
    this.#linger = setTimeout(() => {
      if (this.#hasFocus) reportFailure(this.#focus.restore());
      this.#close();
    }, readingTime);
  }

  #show(decision: Decision): void {
    clearTimeout(this.#linger);
    this.#linger = undefined;
    this.#shown = decision;
    this.#hasMovedOn = false;
    this.#page ??= this.#createPage();
    // The editor holds this back until a new page has loaded, which is sooner than the page could ask for it.
    this.#render();
  }

  #createPage(): Page {
    return new Page({
      viewType: "askUser.form",
      title: "Ask User",
      extensionUri: this.parts.extensionUri,
      imagesPath: this.parts.images.path,
      column: columnForForm(),
      takeFocus: this.#wantsFocus,
      holdsInput: true,
      onMessage: (message) => this.#receive(message),
      onClosedByPerson: () => {
        const shown = this.#shown;
        this.#close();
        if (shown?.status === "pending") reportFailure(this.#inbox.dismiss(shown.key, "closed"));
      },
    });
  }

  #close(): void {
    clearTimeout(this.#linger);
    this.#linger = undefined;
    this.#page?.close();
    this.#page = this.#shown = this.#notice = undefined;
    [this.#hasFocus, this.#hasRoom] = [false, true];
  }

  #render(): void {
    this.#rendersDue++;
    const rendered = this.#renderInTurn(async () => {
      // A new question's call begins to wait in this turn, and the form should say so from its first frame.
      await nextTurn();
      const [page, shown] = [this.#page, this.#shown];
      if (!page || !shown) return;
      const screen = isOpen(shown)
        ? await formScreen(shown, this.#drafts.entriesOf(shown))
        : await recordScreen(shown, page, false);
      const status = this.#status();
      this.#sentStatus = JSON.stringify(status);
      page.post({ type: "show", screen, status, notice: this.#notice });
      this.#passFocus();
    });
    reportFailure(rendered.finally(() => this.#rendersDue--));
  }

  #passFocus(): void {
    if (this.#wantsFocus) this.#page?.post({ type: "focus" });
    this.#wantsFocus = false;
  }

  #status(): Status | undefined {
    const [page, shown] = [this.#page, this.#shown];
    return page && shown && isOpen(shown) ? statusOf(this.#inbox, shown, page) : undefined;
  }

  #sendStatus(): void {
    const status = this.#status();
    if (!status || this.#rendersDue > 0 || JSON.stringify(status) === this.#sentStatus) return;
    this.#sentStatus = JSON.stringify(status);
    this.#page?.post({ type: "status", status });
  }

  #showProblem(text: string): void {
    this.#page?.post({ type: "problem", text });
  }

  #receive(message: FromPage): void {
    if ("entries" in message) this.#drafts.type(message.key, message.entries);
    const act = () => this.#act(message);
    // In order, so that a submit waits for the image pasted just before it. A link can wait on a dialog.
    const acted = message.type === "link" || message.type === "diff" ? act() : this.#handleInTurn(act);
    acted.catch((error: unknown) => {
      const isAnswer = message.type === "submit" || message.type === "decline";
      this.#showProblem(`${isAnswer ? "Nothing was sent. " : ""}${messageOf(error)}`);
    });
  }

  async #act(message: FromPage): Promise<unknown> {
    switch (message.type) {
      case "ready":
        return this.#render();
      case "presence":
        return ([this.#hasFocus, this.#hasRoom] = [message.hasFocus, message.hasRoom]);
      case "draft":
        return undefined;
      case "submit":
        return this.#inbox.submit(message.key, message.entries);
      case "decline":
        return this.#inbox.decline(message.key, message.entries);
      case "later":
      case "chat":
        return this.#inbox.dismiss(message.key, message.type);
      case "discard":
        return this.#inbox.discard(message.key);
      case "move": {
        const neighbour = neighbourOf(this.#inbox, this.#shown?.key, message.by);
        this.#notice = undefined;
        return neighbour && this.#show(neighbour);
      }
      case "attach":
        return this.#drafts.attach(message.key, Buffer.from(message.base64, "base64")).then(() => this.#sendStatus());
      case "detach":
        return this.#drafts.detach(message.key, message.path).then(() => this.#sendStatus());
      case "link":
        return openLink(message.href, this.#shown?.caller.folder ?? "");
      case "diff": {
        const change = this.#inbox.get(message.key)?.form.change;
        return change && this.parts.openDiff(change.job, message.file);
      }
    }
  }
}
