import type { Past } from "../../decisions/desk/archive";
import type { Desk } from "../../decisions/desk/desk";
import { BLANK_DRAFT } from "../../decisions/form";
import { FormSession, type Surface } from "../../page/form-session";
import { ListFeed } from "../../page/list-feed";
import type { FromPage, RowAction } from "../../protocol/page-messages";
import type { ToPhone } from "../../protocol/phone-messages";
import { newSecret, type Device } from "./pairings";
import { phoneDesk } from "./phone-desk";

export interface ConnectionParts {
  desk: Desk;
  paired: Device;
  recoveryKey: string;
  /** A decision that has lately gone to history. */
  findPast(this: void, key: string): Promise<Past | undefined>;
  write(message: ToPhone): void;
  hangUp(): void;
}

/** One open page of a paired browser: its list, and the form that the person has gone into. */
export class Connection implements Surface {
  readonly id = newSecret();
  readonly paired: Device;
  readonly device: string;
  readonly staysOpen = true;
  readonly isCovered = false;
  readonly hasTerminals = false;
  /** The paths of the images that this page is shown, by the secret name under which it may load each. */
  readonly images = new Map<string, string>();
  readonly #desk: Desk;
  readonly #list: ListFeed;
  readonly #session: FormSession;
  #isEnded = false;

  constructor(private readonly parts: ConnectionParts) {
    this.paired = parts.paired;
    this.device = parts.paired.name;
    this.#desk = phoneDesk(parts.desk);
    // A phone has one request under way at a time, which already gathers its keys.
    this.#session = new FormSession(this.#desk, this, 0);
    this.#list = new ListFeed(parts.desk, this);
    this.post({ type: "hello", connection: this.id, device: this.device, recoveryKey: parts.recoveryKey });
    this.#list.show();
  }

  async receive(message: FromPage): Promise<void> {
    if (message.type === "row") return this.#actOnRow(message.action, message.key);
    return message.type === "resume" ? this.#resume(message.key) : this.#session.receive(message);
  }

  post(message: ToPhone): void {
    if (!this.#isEnded) this.parts.write(message);
  }

  readonly imageSource = (path: string): string => {
    const [name = newSecret()] = [...this.images].find(([, each]) => each === path) ?? [];
    this.images.set(name, path);
    return `images/${name}`;
  };

  /** The form has nothing more to show. */
  close(): void {
    this.post({ type: "show", screen: { kind: "empty" } });
  }

  open(): void {}
  takeFocus(): void {}
  returnFocus(): void {}

  follow(): Promise<never> {
    return Promise.reject(new Error("That opens only in the editor."));
  }

  end(): Promise<void> {
    if (!this.#isEnded) this.parts.hangUp();
    this.#isEnded = true;
    this.#list.dispose();
    return this.#session.dispose();
  }

  async #actOnRow(action: RowAction, key: string): Promise<void> {
    if (action === "stop") return this.#desk.act({ type: "stopRun", key });
    if (action !== "open") return this.follow();
    // The person chose this decision, so one that was put off opens again.
    if (this.#desk.item(key)?.decision.status === "dismissed") await this.#desk.act({ type: "reopen", key });
    await this.#resume(key);
  }

  /** Shows the decision as it stands, whatever became of it while the phone was not listening. */
  async #resume(key: string | undefined): Promise<void> {
    this.#session.dispatch({ type: "left" });
    this.images.clear();
    this.#list.update();
    if (key === undefined) return;
    const past = this.#desk.item(key) ? undefined : await this.parts.findPast(key);
    const item = this.#desk.item(key) ?? (past && { ...past, draft: BLANK_DRAFT, isWaitedFor: false });
    if (!item || item.decision.status === "dismissed") this.close();
    if (!item) throw new Error("That is no longer in the inbox.");
    if (item.decision.status !== "dismissed")
      this.#session.dispatch({ type: "opened", key, fromTerminal: false, past: item });
  }
}
