import * as vscode from "vscode";
import type { FromPage, ToPage } from "../../protocol/page-messages";
import { hideToasts } from "../report";
import { resourceRoots } from "./page-html";
import { runPage } from "./webview";

const ICON_AFTER_MS = 700;
/**
 * The editor's frame stays blank for good if it loads just as another window starts their shared service worker.
 * So a page that has been in sight for this long without a word gets a new panel. A slow one gets longer each time.
 */
const PATIENCE_MS = [6_000, 15_000, 60_000];

interface PageOptions {
  viewType: `askUser.${string}`;
  title: string;
  extensionUri: vscode.Uri;
  storagePaths: string[];
  column: vscode.ViewColumn;
  takeFocus: boolean;
  holdsInput: boolean;
  /** Rejects with words for the person. */
  onMessage(message: FromPage): Promise<unknown>;
  onClosedByPerson(): void;
}

/** A webview panel that runs our page. */
export class Page {
  panel: vscode.WebviewPanel;
  #isClosing = false;

  constructor(private readonly options: PageOptions) {
    // Notifications stand where the page's buttons will.
    if (options.holdsInput) hideToasts();
    this.panel = this.#createPanel({ viewColumn: options.column, preserveFocus: !options.takeFocus }, 0);
  }

  post(message: ToPage): void {
    if (!this.#isClosing) void this.panel.webview.postMessage(message);
  }

  readonly imageSource = (path: string): string => this.panel.webview.asWebviewUri(vscode.Uri.file(path)).toString();

  close(): void {
    this.#isClosing = true;
    this.panel.dispose();
  }

  #createPanel(where: { viewColumn: vscode.ViewColumn; preserveFocus: boolean }, attempt: number): vscode.WebviewPanel {
    const { options } = this;
    const { viewType, title, extensionUri, storagePaths, holdsInput } = options;
    const panel = vscode.window.createWebviewPanel(viewType, title, where, {
      enableScripts: true,
      enableForms: false,
      retainContextWhenHidden: holdsInput,
      // A retained page with a find widget takes the focus whenever it is hidden, such as by a maximised terminal.
      enableFindWidget: !holdsInput,
      localResourceRoots: resourceRoots(extensionUri, storagePaths),
    });
    // A tab icon makes the whole workbench work out its styles again, so it waits until the form is up.
    const icon = setTimeout(
      () => (panel.iconPath = vscode.Uri.joinPath(extensionUri, "media", "icon.png")),
      ICON_AFTER_MS,
    );
    let isFirstLoad = attempt === 0;
    runPage(panel.webview, extensionUri, async (message) => {
      // The editor holds back what is posted until the first load, so only a page that loads again needs it anew.
      if (message.type === "ready" && isFirstLoad) isFirstLoad = false;
      else await options.onMessage(message);
    });
    panel.onDidDispose(() => {
      clearTimeout(icon);
      if (!this.#isClosing && panel === this.panel) options.onClosedByPerson();
    });
    this.#replaceIfSilent(panel, attempt);
    return panel;
  }

  #replaceIfSilent(panel: vscode.WebviewPanel, attempt: number): void {
    const patience = PATIENCE_MS[attempt];
    if (patience === undefined) return;
    const timer = setTimeout(() => {
      // A page loads only once it is in sight.
      if (!panel.visible) return;
      const where = { viewColumn: panel.viewColumn ?? this.options.column, preserveFocus: true };
      this.panel = this.#createPanel(where, attempt + 1);
      panel.dispose();
    }, patience);
    const sight = panel.onDidChangeViewState(() => timer.refresh());
    const stop = () => {
      clearTimeout(timer);
      sight.dispose();
    };
    panel.webview.onDidReceiveMessage(stop);
    panel.onDidDispose(stop);
  }
}
