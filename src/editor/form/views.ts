import * as vscode from "vscode";
import { isOwn, type Item } from "../../decisions/desk/desk";
import { isOpen, isReplied } from "../../decisions/lifecycle";
import { isOurTab } from "../columns";
import type { RecordPanel } from "../history/record-panel";
import { reportFailure } from "../report";
import { settings } from "../settings";
import type { FormPanel, PanelParts } from "./form-panel";
import type { FollowParts } from "../context/follow";

type ViewParts = Omit<PanelParts, "follow"> & FollowParts;

/** The two panels. Their code loads when one is first needed. */
export class Views {
  #form: Promise<FormPanel> | undefined;
  #record: Promise<RecordPanel> | undefined;

  constructor(private readonly parts: ViewParts) {
    // The tabs of a crashed extension host stay behind, clickable but dead.
    const dead = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter(isOurTab);
    if (dead.length > 0) reportFailure(vscode.window.tabGroups.close(dead, true));
    parts.desk.onSaved(({ item, isNew }) => {
      const { decision, isPresentedHere } = item;
      if (isNew && isPresentedHere) this.present(decision.key);
      else if (!isOpen(decision) && !isReplied(decision)) reportFailure(this.#rescueDraft(item));
    });
  }

  readonly open = async (key: string): Promise<void> => (await this.#formPanel()).session.open(key);

  readonly takeBack = async (key: string): Promise<void> => {
    await this.parts.desk.act({ type: "takeBack", key });
    await this.open(key);
  };

  readonly isPanelVisible = async (): Promise<boolean> => (await this.#form)?.session.isVisible ?? false;

  readonly showRecord = async (item: Item): Promise<void> => {
    const parts = { ...this.#panelParts(), takeBack: this.takeBack };
    this.#record ??= import("../history/record-panel").then((loaded) => new loaded.RecordPanel(parts));
    await (await this.#record).show(item);
  };

  /** Shows a question of this project, or its first, unless the person has turned that off. */
  present(key?: string): void {
    if (settings.autoOpen) reportFailure(this.#formPanel().then(({ session }) => session.present(key)));
  }

  /** Resolves with whether there was a decision to go to. */
  async openNext(fromTerminal: boolean): Promise<boolean> {
    const { session } = await this.#formPanel();
    const key = session.nextKey();
    if (key !== undefined) await session.open(key, fromTerminal);
    return key !== undefined;
  }

  async closeRecord(): Promise<void> {
    (await this.#record)?.close();
  }

  async close(): Promise<void> {
    await this.closeRecord();
    await (await this.#form)?.dispose();
  }

  /** The panel shows what was typed into the form on screen. This is for all the others. */
  async #rescueDraft(item: Item): Promise<void> {
    const { draft, decision } = item;
    if (!isOwn(item) && !vscode.window.state.focused) return;
    if (draft.entries.length + draft.comments.length === 0) return;
    if ((await this.#form)?.session.shownKey !== decision.key) (await import("./unsent-text")).offerUnsentText(item);
  }

  #panelParts(): PanelParts {
    const follow: PanelParts["follow"] = async (message, item) =>
      (await import("../context/follow")).follow(message, item, this.parts);
    return { ...this.parts, follow };
  }

  #formPanel(): Promise<FormPanel> {
    return (this.#form ??= import("./form-panel").then((loaded) => new loaded.FormPanel(this.#panelParts())));
  }
}
