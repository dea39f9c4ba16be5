import type { Subscription } from "../../base/emitter";
import type { Desk } from "../../decisions/desk/desk";
import { BLANK_DRAFT, type Typed } from "../../decisions/form";
import { isOpen, isReplied, type FinalDecision } from "../../decisions/lifecycle";
import { FormSession, type Surface } from "../../page/form-session";
import { unsentText } from "../../page/notice";
import { recordScreen } from "../../page/screens";
import type { Past } from "../../decisions/desk/archive";
import type { FromPage, ToPage } from "../../protocol/page-messages";
import type { ToPhone } from "../../protocol/phone-messages";

export interface VisitParts {
  desk: Desk;
  device: string;
  /** A decision that has lately gone to history. */
  findPast(this: void, key: string): Promise<Past | undefined>;
  imageSource(this: void, path: string): string;
  send(message: ToPhone): void;
}

const NOT_HERE = "This is no longer in the inbox. If its window is only reloading, it will be back in a moment.";

/** The form on a phone, from when the person leaves the list until they are back in it. */
export class Visit implements Surface {
  readonly staysOpen = true;
  readonly isCovered = false;
  readonly hasTerminals = false;
  readonly device: string;
  readonly imageSource: Surface["imageSource"];
  readonly #session: FormSession;
  #returnSubscription: Subscription | undefined;
  #isOver = false;

  constructor(private readonly parts: VisitParts) {
    this.device = parts.device;
    this.imageSource = parts.imageSource;
    this.#session = new FormSession(parts.desk, this);
  }

  /** The person chose this decision, so one that was put off opens again. */
  async choose(key: string): Promise<void> {
    if (this.parts.desk.item(key)?.decision.status === "dismissed") await this.parts.desk.act({ type: "reopen", key });
    await this.resume(key);
  }

  /** Shows the decision as it stands, whatever became of it while the phone was not listening. */
  async resume(key: string, typed?: Typed): Promise<void> {
    const { desk, findPast } = this.parts;
    const past = desk.item(key) ? undefined : await findPast(key);
    const found = desk.item(key) ?? past;
    if (this.#isOver) return;
    if (!found) return this.#awaitReturn(key, typed);
    const { decision } = found;
    if (decision.status === "notice") return this.#read(decision);
    if (!isOpen(decision) && (past || typed)) return this.#showOutcome({ ...found, decision }, typed);
    if (typed) await this.#session.receive({ type: "draft", key, typed });
    if (decision.status === "dismissed") return this.close();
    this.#session.dispatch({ type: "opened", key, fromTerminal: false });
  }

  async receive(message: FromPage): Promise<void> {
    // An outcome that was shown past the session can be taken back too, and then the session must show the form.
    const isUnknown = message.type === "takeBack" && this.#session.shownKey !== message.key;
    await this.#session.receive(message);
    if (isUnknown) await this.resume(message.key);
  }

  end(): Promise<void> {
    this.#isOver = true;
    this.#returnSubscription?.dispose();
    return this.#session.dispose();
  }

  post(message: ToPage): void {
    if (!this.#isOver) this.parts.send({ type: "page", message });
  }

  close(): void {
    if (!this.#isOver) this.parts.send({ type: "closed" });
  }

  open(): void {}
  takeFocus(): void {}
  returnFocus(): void {}

  follow(): Promise<never> {
    return Promise.reject(new Error("That opens only in the editor."));
  }

  async #showOutcome(ended: Past, typed: Typed | undefined): Promise<void> {
    const { decision, project } = ended;
    const lost = typed && !this.#wasGivenHere(decision) ? { ...BLANK_DRAFT, ...typed } : BLANK_DRAFT;
    const unsent = unsentText({ decision, project, draft: lost, isWaitedFor: false });
    this.post({ type: "show", screen: await recordScreen(decision, this, false), unsent });
  }

  /** A finished turn leaves the desk once it has been shown. */
  async #read(notice: FinalDecision): Promise<void> {
    this.post({ type: "show", screen: await recordScreen(notice, this, true) });
    await this.parts.desk.act({ type: "archive", key: notice.key });
  }

  #wasGivenHere(decision: FinalDecision): boolean {
    return isReplied(decision) && decision.device === this.device;
  }

  /** After a reload of the editor, the phone can be back before the decision's own window is. */
  #awaitReturn(key: string, typed: Typed | undefined): void {
    const { desk } = this.parts;
    this.post({ type: "problem", text: NOT_HERE });
    this.#returnSubscription = desk.onChange(() => {
      if (!desk.item(key)) return;
      this.#returnSubscription?.dispose();
      // If the decision cannot be shown after all, closing the form takes the phone back to its list.
      this.resume(key, typed).catch(() => this.close());
    });
  }
}
