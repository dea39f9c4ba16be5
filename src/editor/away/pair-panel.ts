import { renderSVG } from "uqr";
import * as vscode from "vscode";
import { readPublicAddress } from "../../away/address";
import { LINK_MS, Pairings } from "../../away/phone/pairings";
import { messageOf } from "../../base/errors";
import { FolderWatch } from "../../base/folder-watch";
import type { PairingLink, PairingScreen } from "../../protocol/page-content";
import type { FromPage } from "../../protocol/page-messages";
import { columnBesidePanel } from "../columns";
import { Page } from "../form/page";
import { inform, reportFailure } from "../report";
import { askForAddress } from "./ask-for-address";
import { awaySettings, phoneFolder } from "./away-settings";

let shown: PairPanel | undefined;

/** The link goes to the screen alone. A command that returned it would let its caller answer for the person. */
export async function showPairPanel(context: vscode.ExtensionContext): Promise<void> {
  shown ??= new PairPanel(context, () => (shown = undefined));
  await shown.offerLink();
}

class PairPanel {
  readonly #pairings: Pairings;
  readonly #page: Page;
  readonly #settings = vscode.workspace.onDidChangeConfiguration(() => this.#draw());
  readonly #watch = new FolderWatch(() => this.#draw());
  #offer: { token: string; madeAt: number } | undefined;
  #expiry: NodeJS.Timeout | undefined;
  #drawn = "";
  #isClosed = false;

  constructor(
    context: vscode.ExtensionContext,
    private readonly onClosed: () => void,
  ) {
    this.#pairings = new Pairings(phoneFolder(context));
    this.#page = new Page({
      viewType: "askUser.pair",
      title: "Pair a Phone",
      extensionUri: context.extensionUri,
      storagePaths: [],
      column: columnBesidePanel(),
      takeFocus: true,
      holdsInput: false,
      onMessage: (message) => this.#receive(message),
      onClosedByPerson: () => this.#close(),
    });
    context.subscriptions.push({ dispose: () => this.#page.panel.dispose() });
  }

  async offerLink(): Promise<void> {
    this.#page.panel.reveal();
    const before = this.#offer;
    this.#offer = { madeAt: Date.now(), token: await this.#pairings.offer() };
    if (before) await this.#pairings.withdraw(before.token);
    if (this.#isClosed) return this.#withdraw();
    this.#watch.follow([this.#pairings.path]);
    this.#draw();
  }

  #close(): void {
    this.#isClosed = true;
    this.#page.close();
    this.#settings.dispose();
    this.#watch.follow([]);
    clearTimeout(this.#expiry);
    reportFailure(this.#withdraw());
    this.onClosed();
  }

  async #withdraw(): Promise<void> {
    if (this.#offer) await this.#pairings.withdraw(this.#offer.token);
  }

  async #receive(message: FromPage): Promise<void> {
    if (message.type === "ready") {
      this.#drawn = "";
      this.#draw();
    }
    if (message.type !== "pairing") return;
    const state = this.#state();
    switch (message.action) {
      case "copy":
        if (state.is !== "ready") return;
        await vscode.env.clipboard.writeText(state.link);
        return void vscode.window.setStatusBarMessage("The link is copied.", 3_000);
      case "renew":
        return this.offerLink();
      case "revoke":
        return this.#pairings.revoke(message.key);
      case "address":
        // The person takes their time over this, which is longer than the page waits for an outcome.
        return reportFailure(
          askForAddress("away.publicUrl", readPublicAddress, {
            title: "Public Address",
            prompt: `The address at which your phone reaches port ${awaySettings().port} of this machine.`,
            placeHolder: "https://my-laptop.my-tailnet.ts.net",
            value: awaySettings().publicUrl,
          }),
        );
    }
  }

  #draw(): void {
    if (this.#isClosed) return;
    const device = this.#newDevice();
    if (device) {
      // The tab has done its job, and would otherwise take half the room from every form.
      this.#close();
      return inform(`${device.name} is paired.`);
    }
    const { port } = awaySettings();
    const screen: PairingScreen = { kind: "pairing", link: this.#state(), port, devices: this.#pairings.devices() };
    if (JSON.stringify(screen) !== this.#drawn) this.#page.post({ type: "show", screen });
    this.#drawn = JSON.stringify(screen);
    clearTimeout(this.#expiry);
    const msLeft = this.#offer && this.#pairings.msLeft(this.#offer.token);
    if (msLeft) this.#expiry = setTimeout(() => this.#draw(), msLeft);
  }

  /** The device that has used the link, once one has. */
  #newDevice() {
    const offer = this.#offer;
    if (!offer || this.#pairings.msLeft(offer.token) > 0) return undefined;
    return this.#pairings.devices().findLast(({ pairedAt }) => pairedAt >= offer.madeAt);
  }

  #state(): PairingLink {
    if (!this.#offer) return { is: "starting" };
    const { token } = this.#offer;
    if (this.#pairings.msLeft(token) === 0) return { is: "expired" };
    // Until the port is known to be ours, the link would hand its token to whoever has it.
    const { port, publicUrl } = awaySettings();
    const serving = this.#pairings.serving();
    if (serving?.port !== port) return { is: "starting" };
    if (serving.problem !== undefined) return { is: "blocked", problem: serving.problem };
    try {
      const page = readPublicAddress(publicUrl ?? `http://127.0.0.1:${port}`);
      const link = `${page.href}#${token}`;
      const qrCode = renderSVG(link, { border: 4, pixelSize: 1 });
      return { is: "ready", link, qrCode, isPublic: publicUrl !== undefined, minutes: LINK_MS / 60_000 };
    } catch (error) {
      return { is: "blocked", problem: messageOf(error) };
    }
  }
}
