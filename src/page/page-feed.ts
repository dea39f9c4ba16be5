import { setImmediate as nextTurn } from "node:timers/promises";
import { messageOf } from "../base/errors";
import { serial } from "../base/serial";
import type { Desk, Item } from "../decisions/desk/desk";
import { BLANK_DRAFT, BLANK_ENTRY, hasSecret, type Typed } from "../decisions/form";
import { isOpen, isReplied, type RepliedDecision } from "../decisions/lifecycle";
import type { ToPage } from "../protocol/page-messages";
import { Drafts } from "./drafts";
import type { FormState } from "./form-state";
import { formScreen, recordScreen, statusOf, type Display } from "./screens";
import { draftFrom } from "../decisions/answers/replies";

/** What the page holds. `typedHere` is its draft, if that was last changed on this page. */
const NO_FORM: { key: string; status: string; typed: string; typedHere?: Typed } = { key: "", status: "", typed: "" };

/** Keeps a page and the desk in step: it tells the page what differs from what it holds, and saves what is typed there. */
export class PageFeed {
  readonly drafts: Drafts;
  readonly #inTurn = serial();
  #onPage = NO_FORM;

  constructor(
    private readonly desk: Desk,
    private readonly page: Display & { post(message: ToPage): void },
    private readonly state: () => FormState,
  ) {
    this.drafts = new Drafts(desk, (error) => this.post({ type: "problem", text: messageOf(error) }));
  }

  /** Behind any screen that is still being rendered. */
  post(message: ToPage): void {
    this.#draw(() => this.page.post(message));
  }

  show(): void {
    this.#draw(() => this.#show());
  }

  update(): void {
    this.#draw(() => this.#update());
  }

  noteTyping(key: string, typed: Typed): void {
    if (key === this.#onPage.key) {
      if (fingerprint(typed) === this.#onPage.typed) return;
      this.#onPage = { ...this.#onPage, typed: fingerprint(typed), typedHere: typed };
    }
    this.drafts.type(key, typed);
  }

  withOwnTyping(item: Item): Item {
    const { decision, draft } = item;
    if (!isReplied(decision)) return { ...item, draft: { ...draft, ...this.drafts.unsaved(decision.key) } };
    return { ...item, draft: { ...BLANK_DRAFT, ...leftOutOf(decision, this.#onPage.typedHere ?? BLANK_DRAFT) } };
  }

  #draw(draw: () => Promise<void> | void): void {
    this.#inTurn(async () => draw()).catch((error: unknown) =>
      this.page.post({ type: "problem", text: messageOf(error) }),
    );
  }

  async #show(): Promise<void> {
    // A new question's call begins to wait in this turn, and the form should say so from its first frame.
    await nextTurn();
    const { shown, notice, unsent } = this.state();
    if (!shown) return;
    const { decision } = shown;
    const { key } = decision;
    if (!isOpen(decision)) {
      this.#onPage = NO_FORM;
      return this.page.post({ type: "show", screen: await recordScreen(decision, this.page, false), notice, unsent });
    }
    const item = this.withOwnTyping(this.desk.item(key) ?? shown);
    const screen = await formScreen(item, this.page);
    const status = statusOf(this.desk.items(), item, this.page);
    const typedHere = key === this.#onPage.key ? this.#onPage.typedHere : undefined;
    this.#onPage = { key, status: JSON.stringify(status), typed: fingerprint(screen.typed), typedHere };
    this.page.post({ type: "show", screen, status, notice, unsent });
  }

  #update(): void {
    const { key } = this.#onPage;
    const { shown } = this.state();
    const item = key === shown?.decision.key ? this.desk.item(key) : undefined;
    if (!item || !isOpen(item.decision)) return;
    const status = statusOf(this.desk.items(), item, this.page);
    if (JSON.stringify(status) !== this.#onPage.status) this.page.post({ type: "status", status });
    this.#onPage = { ...this.#onPage, status: JSON.stringify(status) };

    // Not the focus: a form keeps that while its person walks off and types on their phone.
    const isBeingTyped = this.drafts.unsaved(key) !== undefined;
    // A secret is never in the stored draft, so that draft says nothing of what was typed.
    if (isBeingTyped || hasSecret(item.decision.form) || fingerprint(item.draft) === this.#onPage.typed) return;
    const { entries, comments } = item.draft;
    this.#onPage = { ...this.#onPage, typed: fingerprint(item.draft), typedHere: undefined };
    this.page.post({ type: "typed", key, typed: { entries, comments } });
  }
}

/** The texts that did not go with a reply. */
function leftOutOf(decision: RepliedDecision, { entries, comments }: Typed): Typed {
  const sent = draftFrom(decision.form, decision);
  return {
    entries: entries.map((entry, at) => (sent.entries[at]?.text.includes(entry.text) ? BLANK_ENTRY : entry)),
    comments: comments.filter(({ text }) => !sent.comments.some((each) => each.text.includes(text))),
  };
}

function fingerprint({ entries, comments }: Typed): string {
  return JSON.stringify([entries.map(({ picked, text, none }) => [picked, text, none ?? false]), comments]);
}
