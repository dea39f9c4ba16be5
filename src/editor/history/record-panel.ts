import type { Item } from "../../decisions/desk/desk";
import { isOpen } from "../../decisions/lifecycle";
import { recordScreen } from "../../page/screens";
import type { FromPage } from "../../protocol/page-messages";
import { columnBesidePanel } from "../columns";
import type { PanelParts } from "../form/form-panel";
import { Page } from "../form/page";
import { reportFailure } from "../report";

/** Shows a past decision, read-only. */
export class RecordPanel {
  #page: Page | undefined;
  #item: Item | undefined;

  constructor(private readonly parts: PanelParts & { takeBack(key: string): Promise<void> }) {
    parts.desk.onSaved(({ item }) => {
      if (item.decision.key !== this.#item?.decision.key) return;
      this.#item = item;
      if (isOpen(item.decision)) this.close();
      else reportFailure(this.#render());
    });
  }

  async show(item: Item): Promise<void> {
    this.#item = item;
    this.#page?.panel.reveal();
    this.#page ??= new Page({
      viewType: "askUser.record",
      title: "Past Decision",
      extensionUri: this.parts.extensionUri,
      storagePaths: this.parts.storagePaths(),
      column: columnBesidePanel(),
      takeFocus: true,
      holdsInput: false,
      onClosedByPerson: () => (this.#page = undefined),
      onMessage: (message) => this.#receive(message),
    });
    await this.#render();
  }

  close(): void {
    this.#page?.close();
    this.#page = undefined;
  }

  async #receive(message: FromPage): Promise<unknown> {
    if (message.type === "ready") return this.#render();
    if (message.type === "takeBack") return this.parts.takeBack(message.key);
    const leadsOut =
      message.type === "link" ||
      message.type === "context" ||
      message.type === "terminal" ||
      message.type === "session";
    return leadsOut && this.#item && this.parts.follow(message, this.#item);
  }

  async #render(): Promise<void> {
    const [page, decision] = [this.#page, this.#item?.decision];
    if (!page || !decision || isOpen(decision)) return;
    const display = {
      imageSource: page.imageSource,
      hasTerminals: true,
      hasEditor: true,
      sessions: this.parts.desk.sessions,
    };
    page.post({ type: "show", screen: await recordScreen(decision, display, true) });
  }
}
