import { messageOf } from "../../base/errors";
import type { Log } from "../../base/log";
import type { Desk, Item } from "../../decisions/desk/desk";
import type { AwaySettings } from "../settings";
import { notificationProgram, runProgram, soundProgram } from "./desktop";
import { messageFor } from "./message";
import { pushWithRetries, targetsOf, type RetryPolicy, type TokenOf } from "./push";
import { Reminder } from "./reminder";
import { Told } from "./told";

export interface RemindersParts {
  desk: Desk;
  home: string;
  settings(): AwaySettings;
  /** Whether any editor window has the focus. */
  /** Where a push leads, if the page is published. */
  pageAddress(): URL | undefined;
  isInEditor(): boolean;
  /** Where a push leads, if the page is published. */
  pageAddress(): URL | undefined;
  tokenOf: TokenOf;
  retryPolicy?: RetryPolicy;
  log: Log;
  warn(message: string): void;
}

/** The ways of calling the person: a push for one who has left, and the desktop for one who is in another program. */
export class Reminders {
  readonly #reminders: Reminder[];
  readonly #stopped = new AbortController();
  readonly #underWay = new Set<Promise<void>>();
  /** What has failed and been reported. It is reported again only after it has worked in between. */
  readonly #failing = new Set<string>();

  constructor(private readonly parts: RemindersParts) {
    const forPush = (now: AwaySettings) => (targetsOf(now).length > 0 ? now.afterSeconds : undefined);
    const forDesktop = (now: AwaySettings) =>
      (now.sound || now.systemNotification) && !parts.isInEditor() ? 0 : undefined;
    this.#reminders = [
      this.#remind(new Told(parts.home, "push"), forPush, (items) => this.#push(items)),
      this.#remind(new Told(parts.home, "desktop"), forDesktop, (items) => this.#alert(items)),
    ];
  }

  /** For when the settings or the focus have changed. */
  review(): void {
    for (const reminder of this.#reminders) reminder.review();
  }

  async stop(): Promise<void> {
    for (const reminder of this.#reminders) reminder.dispose();
    this.#stopped.abort();
    await Promise.all(this.#underWay);
  }

  #remind(
    told: Told,
    afterSeconds: (settings: AwaySettings) => number | undefined,
    send: (items: Item[]) => Promise<boolean>[],
  ): Reminder {
    const { parts } = this;
    const tell = async (items: Item[]) => {
      const keys = items.map(({ decision }) => decision.key);
      const isCutOff = !(await Promise.all(send(items))).includes(true) && this.#stopped.signal.aborted;
      // What a reload cut off is left for the next window to send.
      if (isCutOff) return told.release(keys);
      await told.finish(keys);
      await told.prune(parts.desk.items().map(({ decision }) => decision.key));
    };
    return new Reminder({
      desk: parts.desk,
      afterSeconds: () => afterSeconds(parts.settings()),
      claim: (key) => told.claim(key),
      tell: (items) => {
        const work = tell(items)
          .catch((error: unknown) => parts.log("A reminder could not be recorded.", { error }))
          .finally(() => this.#underWay.delete(work));
        this.#underWay.add(work);
      },
    });
  }

  #push(items: Item[]): Promise<boolean>[] {
    const { desk, tokenOf, retryPolicy } = this.parts;
    const settings = this.parts.settings();
    const message = messageFor(items, settings.includeText, this.parts.pageAddress());
    const isWanted = () => items.some(({ decision }) => desk.item(decision.key)?.decision.status === "pending");
    const delivery = { tokenOf, retryPolicy, isWanted, signal: this.#stopped.signal };
    return targetsOf(settings).map((target) =>
      this.#report(`The ${target.kind} push was not sent.`, pushWithRetries(target, message, delivery)),
    );
  }

  #alert(items: Item[]): Promise<boolean>[] {
    const { sound, systemNotification, includeText } = this.parts.settings();
    const notification = notificationProgram(messageFor(items, includeText));
    return [
      sound && this.#report("No sound was played.", runProgram(soundProgram())),
      systemNotification && this.#report("No system notification was shown.", runProgram(notification)),
    ].filter((work) => work !== false);
  }

  /** Resolves with whether it worked. */
  async #report(failure: string, work: Promise<void>): Promise<boolean> {
    try {
      await work;
      this.#failing.delete(failure);
      return true;
    } catch (error) {
      if (this.#stopped.signal.aborted) return false;
      this.parts.log("A reminder failed.", { error });
      if (!this.#failing.has(failure)) this.parts.warn(`${failure} ${messageOf(error)}`);
      this.#failing.add(failure);
      return false;
    }
  }
}
