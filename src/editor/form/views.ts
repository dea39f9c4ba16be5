import * as vscode from "vscode";
import { isOpen, wasTakenAway, type FinalDecision } from "../../decisions/lifecycle";
import type { WorkspaceHost } from "../../windows/workspace-host";
import { isOurTab } from "../columns";
import type { FormPanel, FormPanelParts } from "./form-panel";
import type { RecordPanel } from "../history/record-panel";
import { reportFailure } from "../report";
import { settings } from "../settings";

/** The two panels. Their code loads when one is first needed. */
export class Views {
  #form: Promise<FormPanel> | undefined;
  #record: Promise<RecordPanel> | undefined;

  constructor(
    private readonly host: WorkspaceHost,
    private readonly extensionUri: vscode.Uri,
    private readonly openDiff: FormPanelParts["openDiff"],
  ) {
    // The tabs of a crashed extension host stay behind, clickable but dead.
    const dead = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter(isOurTab);
    if (dead.length > 0) reportFailure(vscode.window.tabGroups.close(dead, true));
    host.inbox.onSaved(({ decision, isNew }) => {
      if (isNew) this.#present(decision.key);
      else if (!isOpen(decision) && wasTakenAway(decision)) reportFailure(this.#rescueDraft(decision));
    });
    host.onOwnership((isOwner) => isOwner && host.inbox.open().length > 0 && this.#present());
  }

  readonly open = async (key: string): Promise<void> => (await this.#formPanel()).open(key);

  readonly isPanelVisible = async (): Promise<boolean> => (await this.#form)?.isVisible ?? false;

  readonly showRecord = async (decision: FinalDecision): Promise<void> => {
    const { path } = this.host.journal.images;
    this.#record ??= import("../history/record-panel").then(
      (loaded) => new loaded.RecordPanel(this.extensionUri, path),
    );
    await (await this.#record).show(decision);
  };

  /** Resolves with whether there was a decision to go to. */
  async openNext(origin: { terminal: boolean }): Promise<boolean> {
    const panel = await this.#formPanel();
    const key = panel.nextKey();
    if (key !== undefined) await panel.open(key, origin);
    return key !== undefined;
  }

  async closeRecord(): Promise<void> {
    (await this.#record)?.close();
  }

  async close(): Promise<void> {
    await this.closeRecord();
    await (await this.#form)?.dispose();
  }

  #present(key?: string): void {
    if (settings.autoOpen) reportFailure(this.#formPanel().then((panel) => panel.present(key)));
  }

  /** The panel shows what was typed into the form on screen. This is for all the others. */
  async #rescueDraft(decision: FinalDecision): Promise<void> {
    const { entries } = this.host.inbox.draftOf(decision);
    if (entries.every(({ text }) => text === "") || (await this.#form)?.shownKey === decision.key) return;
    (await import("./unsent-text")).offerUnsentText(decision, entries);
  }

  #formPanel(): Promise<FormPanel> {
    const { host, extensionUri, openDiff } = this;
    const parts = { inbox: host.inbox, images: host.journal.images, extensionUri, openDiff };
    return (this.#form ??= import("./form-panel").then((loaded) => new loaded.FormPanel(parts)));
  }
}
