import * as vscode from "vscode";
import { Emitter } from "../../base/emitter";
import { ROW_ACTIONS, type RowAction } from "../../protocol/page-content";
import type { MenuChoice } from "../../protocol/page-messages";
import type { InboxPage, InboxPageParts } from "./inbox-page";

const VIEW = "askUser.inbox";
/** A webview has no badge until it is first opened. This view is never shown, and lends its own until then. */
const BADGE_VIEW = "askUser.badge";

/** The inbox view, wherever the person has docked it. Its code loads when it is first opened. */
export class InboxView {
  /** There from the first opening until the view is closed. */
  page: InboxPage | undefined;
  readonly #hidden = new Emitter();
  readonly onHidden = this.#hidden.subscribe;
  readonly #badgeHolder = vscode.window.createTreeView(BADGE_VIEW, {
    treeDataProvider: { getChildren: () => [], getTreeItem: (item: vscode.TreeItem) => item },
  });
  readonly #registration: vscode.Disposable;
  #view: vscode.WebviewView | undefined;
  #badge: vscode.ViewBadge | undefined;

  readonly commands = {
    "askUser.showInbox": async () => vscode.commands.executeCommand(`${VIEW}.focus`),
    ...Object.fromEntries(ROW_ACTIONS.map((action) => [`${VIEW}.${action}`, this.#menuCommand(action)])),
  };

  constructor(parts: () => InboxPageParts) {
    const resolveWebviewView = async (view: vscode.WebviewView) => {
      const page = new (await import("./inbox-page")).InboxPage(view, parts());
      [this.page, this.#view] = [page, view];
      this.setBadge(this.#badge);
      view.onDidChangeVisibility(() => view.visible || this.#hidden.emit());
      view.onDidDispose(() => {
        if (this.page === page) [this.page, this.#view] = [undefined, undefined];
        this.setBadge(this.#badge);
        this.#hidden.emit();
      });
    };
    const options = { webviewOptions: { retainContextWhenHidden: true } };
    this.#registration = vscode.window.registerWebviewViewProvider(VIEW, { resolveWebviewView }, options);
  }

  setBadge(badge: vscode.ViewBadge | undefined): void {
    this.#badge = badge;
    this.#badgeHolder.badge = this.#view ? undefined : badge;
    // A webview keeps its last badge if it is given none.
    if (this.#view) this.#view.badge = badge ?? { value: 0, tooltip: "" };
  }

  dispose(): void {
    this.#registration.dispose();
    this.#badgeHolder.dispose();
  }

  /** The page knows which row its menu was for, so the command itself names no decision. */
  #menuCommand(action: RowAction) {
    return async (context?: { askUserMenu?: string }) => {
      const choice: MenuChoice = { type: "menu", menu: context?.askUserMenu ?? "", action };
      await this.#view?.webview.postMessage(choice);
    };
  }
}
