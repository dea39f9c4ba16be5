import * as vscode from "vscode";
import type { InboxParts } from "./inbox-actions";
import type { Row, RowAction } from "./tree";

const VIEW = "askUser.inbox";
const ACTIONS: RowAction[] = ["open", "takeBack", "archive", "discard", "showTerminal", "stop", "goToWindow"];

/** The inbox in the sidebar. Its rows are built, and their code loaded, only while it is in sight. */
export class Sidebar {
  readonly #changed = new vscode.EventEmitter<void>();
  readonly #tree: vscode.TreeView<Row>;
  #drawn = "";

  constructor(private readonly parts: InboxParts) {
    const treeDataProvider: vscode.TreeDataProvider<Row> = {
      onDidChangeTreeData: this.#changed.event,
      getTreeItem: (row) => row,
      getChildren: async (row) => row?.children ?? (await import("./tree")).rowsOf(parts),
    };
    this.#tree = vscode.window.createTreeView(VIEW, { treeDataProvider });
  }

  /** A row's commands act only on a row that this view made, so no other caller can name a decision. */
  readonly commands = {
    "askUser.showInbox": async () => vscode.commands.executeCommand(`${VIEW}.focus`),
    ...Object.fromEntries(ACTIONS.map((action) => [`${VIEW}.${action}`, async (row?: Row) => row?.run(action)])),
  };

  update(badge: vscode.ViewBadge | undefined): void {
    const { desk } = this.parts;
    // A draft changes with every few keys, and no row shows it.
    const shown = JSON.stringify([
      desk
        .items()
        .map(({ decision, isWaitedFor, project }) => [decision.key, decision.revision, isWaitedFor, project.window]),
      desk.runs(),
    ]);
    if (shown === this.#drawn) return;
    this.#drawn = shown;
    this.#tree.badge = badge;
    this.#changed.fire();
  }

  dispose(): void {
    this.#tree.dispose();
    this.#changed.dispose();
  }
}
