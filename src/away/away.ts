import { existsSync } from "node:fs";
import { serial } from "../base/serial";
import { FolderWatch } from "../windows/folder-watch";
import type { WindowHost } from "../windows/window-host";
import { phoneFolder } from "./phone/folder";
import type { PhoneHost, PhoneParts } from "./phone/phone-host";
import type { Reminders, RemindersParts } from "./reminders/reminders";

export interface AwayParts extends Omit<PhoneParts & RemindersParts, "desk" | "archive" | "isInEditor"> {
  window: WindowHost;
}

/** Runs the reminders and the phone's page in the steward among an editor's windows. Each loads once it is turned on. */
export class Away {
  readonly #inTurn = serial();
  /** Another window may begin the first pairing. */
  readonly #watch = new FolderWatch(() => this.review());
  #reminders: Reminders | undefined;
  #phone: PhoneHost | undefined;
  #isStopped = false;

  constructor(private readonly parts: AwayParts) {
    parts.window.onReviewed(() => this.review());
  }

  /** For when a setting has changed. */
  review(): void {
    this.#inTurn(() => this.#setRight()).catch((error: unknown) =>
      this.parts.log("Reminders or the phone's page could not start.", { error }),
    );
  }

  stop(): Promise<void> {
    this.#isStopped = true;
    return this.#inTurn(() => this.#setRight());
  }

  async #setRight(): Promise<void> {
    const { window, storagePath } = this.parts;
    const { desk } = window;
    const isOnDuty = !this.#isStopped && window.neighbourhood?.isSteward === true;
    const { ntfyUrl, webhookUrl, sound, systemNotification } = this.parts.settings();

    if (isOnDuty && (ntfyUrl || webhookUrl || sound || systemNotification)) {
      const isInEditor = () => window.neighbourhood?.members.some(({ isFocused }) => isFocused) ?? false;
      this.#reminders ??= new (await import("./reminders/reminders")).Reminders({ ...this.parts, desk, isInEditor });
      this.#reminders.review();
    } else {
      await this.#reminders?.stop();
      this.#reminders = undefined;
    }

    if (isOnDuty && existsSync(phoneFolder(storagePath))) {
      const archive = async () =>
        new (await import("../storage/stored-archive")).StoredArchive(window.storagePaths(), window.own.project);
      this.#phone?.review();
      this.#phone ??= new (await import("./phone/phone-host")).PhoneHost({ ...this.parts, desk, archive });
    } else {
      const phone = this.#phone;
      this.#phone = undefined;
      await phone?.stop();
    }
    this.#watch.follow(isOnDuty && existsSync(storagePath) ? [storagePath] : []);
  }
}
