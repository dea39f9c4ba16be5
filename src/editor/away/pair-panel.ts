import * as vscode from "vscode";
import { readPublicAddress } from "../../away/address";
import { Pairings } from "../../away/phone/pairings";
import { messageOf } from "../../base/errors";
import { FolderWatch } from "../../base/folder-watch";
import { columnBesidePanel } from "../columns";
import { reportFailure } from "../report";
import { askForAddress } from "./ask-for-address";
import { awaySettings, phoneFolder } from "./away-settings";
import { pairPage, type LinkState, type PairAction } from "./pair-page";

let shown: PairPanel | undefined;

/** The link goes to the screen alone. A command that returned it would let its caller answer for the person. */
export async function showPairPanel(context: vscode.ExtensionContext): Promise<void> {
  shown ??= new PairPanel(context, () => (shown = undefined));
  await shown.offerLink();
}

class PairPanel {
  readonly #pairings: Pairings;
  readonly #panel: vscode.WebviewPanel;
  readonly #watch = new FolderWatch(() => this.#draw());
  #offer: { token: string; madeAt: number } | undefined;
  #expiry: NodeJS.Timeout | undefined;
  #drawn = "";
  #isClosed = false;

  constructor(context: vscode.ExtensionContext, onClosed: () => void) {
    this.#pairings = new Pairings(phoneFolder(context));
    const options = { enableScripts: true, localResourceRoots: [] };
    this.#panel = vscode.window.createWebviewPanel("askUser.pair", "Pair a Phone", columnBesidePanel(), options);
    this.#panel.webview.onDidReceiveMessage(({ action, id }) => reportFailure(this.#act(action, id)));
    const settings = vscode.workspace.onDidChangeConfiguration(() => this.#draw());
    this.#panel.onDidDispose(() => {
      this.#isClosed = true;
      settings.dispose();
      this.#watch.follow([]);
      clearTimeout(this.#expiry);
      reportFailure(this.#withdraw());
      onClosed();
    });
    context.subscriptions.push(this.#panel);
  }

  async offerLink(): Promise<void> {
    this.#panel.reveal();
    const before = this.#offer;
    this.#offer = { madeAt: Date.now(), token: await this.#pairings.offer() };
    if (before) await this.#pairings.withdraw(before.token);
    if (this.#isClosed) return this.#withdraw();
    this.#watch.follow([this.#pairings.path]);
    this.#draw();
  }

  async #withdraw(): Promise<void> {
    if (this.#offer) await this.#pairings.withdraw(this.#offer.token);
  }

  async #act(action: PairAction, id: string): Promise<void> {
    const state = this.#state();
    switch (action) {
      case "copy":
        if (state.is !== "ready") return;
        await vscode.env.clipboard.writeText(state.link);
        return void vscode.window.setStatusBarMessage("The link is copied.", 3_000);
      case "renew":
        return this.offerLink();
      case "revoke":
        return this.#pairings.revoke(id);
      case "address":
        return askForAddress("away.publicUrl", readPublicAddress, {
          title: "Public Address",
          prompt: `The address at which your phone reaches port ${awaySettings().port} of this machine.`,
          placeHolder: "https://my-laptop.my-tailnet.ts.net",
          value: awaySettings().publicUrl,
        });
    }
  }

  #draw(): void {
    if (this.#isClosed) return;
    const view = { state: this.#state(), port: awaySettings().port, devices: this.#pairings.devices() };
    if (JSON.stringify(view) !== this.#drawn) this.#panel.webview.html = pairPage(view);
    this.#drawn = JSON.stringify(view);
    clearTimeout(this.#expiry);
    const msLeft = this.#offer && this.#pairings.msLeft(this.#offer.token);
    if (msLeft) this.#expiry = setTimeout(() => this.#draw(), msLeft);
  }

  #state(): LinkState {
    if (!this.#offer) return { is: "starting" };
    const { token, madeAt } = this.#offer;
    if (this.#pairings.msLeft(token) === 0) {
      const device = this.#pairings.devices().findLast(({ pairedAt }) => pairedAt >= madeAt);
      return device ? { is: "used", by: device.name } : { is: "expired" };
    }
    // Until the port is known to be ours, the link would hand its token to whoever has it.
    const { port, publicUrl } = awaySettings();
    const serving = this.#pairings.serving();
    if (serving?.port !== port) return { is: "starting" };
    if (serving.problem !== undefined) return { is: "blocked", problem: serving.problem };
    try {
      const page = readPublicAddress(publicUrl ?? `http://127.0.0.1:${port}`);
      return { is: "ready", link: `${page.href}#${token}`, isPublic: publicUrl !== undefined };
    } catch (error) {
      return { is: "blocked", problem: messageOf(error) };
    }
  }
}
