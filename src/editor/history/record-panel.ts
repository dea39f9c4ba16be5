import type * as vscode from "vscode";
import type { FinalDecision } from "../../decisions/lifecycle";
import { columnBesidePanel } from "../columns";
import { openLink } from "../context/links";
import { Page } from "../form/page";
import { reportFailure } from "../report";
import { recordScreen } from "../form/screens";

/** Shows a past decision, read-only. */
export class RecordPanel {
  #page: Page | undefined;
  #decision: FinalDecision | undefined;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly imagesPath: string,
  ) {}

  async show(decision: FinalDecision): Promise<void> {
    this.#decision = decision;
    this.#page?.panel.reveal();
    await this.#render();
    this.#page ??= new Page({
      viewType: "askUser.record",
      title: "Past Decision",
      extensionUri: this.extensionUri,
      imagesPath: this.imagesPath,
      column: columnBesidePanel(),
      takeFocus: true,
      holdsInput: false,
      onClosedByPerson: () => (this.#page = undefined),
      onMessage: (message) => {
        if (message.type === "ready") reportFailure(this.#render());
        if (message.type === "link") reportFailure(openLink(message.href, this.#decision?.caller.folder ?? ""));
      },
    });
  }

  close(): void {
    this.#page?.close();
    this.#page = undefined;
  }

  async #render(): Promise<void> {
    const page = this.#page;
    if (page && this.#decision) page.post({ type: "show", screen: await recordScreen(this.#decision, page, true) });
  }
}
