import { homedir } from "node:os";
import { join } from "node:path";
import * as vscode from "vscode";
import { titleOf } from "../../decisions/form";
import { isOpen, type FinalDecision } from "../../decisions/lifecycle";
import { age, plural } from "../../base/visible-text";
import { encode } from "../../base/versioned";
import { DECISION_VERSION } from "../../storage/versions";
import type { WorkspaceHost } from "../../windows/workspace-host";
import { showBesidePanel } from "../columns";
import { outcomeOf, whoExactly } from "../../decisions/desk/wording";
import { asLabel } from "../plain-text";
import { offer, reportFailure } from "../report";

interface Item extends vscode.QuickPickItem {
  decision: FinalDecision;
  searchText: string;
}

const FIRST_PAGE = 100;
const ICONS = { answered: "check", declined: "circle-slash", superseded: "replace", cancelled: "close" };

async function* pastDecisions({ inbox, journal }: WorkspaceHost): AsyncGenerator<FinalDecision> {
  for (const decision of inbox.all().reverse()) if (!isOpen(decision)) yield decision;
  for await (const decision of journal.history.newestFirst()) if (!isOpen(decision)) yield decision;
}

export async function showHistory(
  host: WorkspaceHost,
  show: (decision: FinalDecision) => Promise<void>,
): Promise<void> {
  const picker = vscode.window.createQuickPick<Item>();
  const exportButton = { iconPath: new vscode.ThemeIcon("export"), tooltip: "Export as JSON Lines" };
  const clearButton = { iconPath: new vscode.ThemeIcon("clear-all"), tooltip: "Clear History" };
  Object.assign(picker, { title: "Decision History", busy: true, buttons: [exportButton, clearButton] });
  picker.placeholder = "Search questions, answers, notes, contexts, agents, ids and digests";

  const items: Item[] = [];
  // The editor's own filter sees only the rows, which show the start of each text.
  const filter = () => {
    const words = picker.value.toLowerCase().split(/\s+/);
    picker.items = items.filter(({ searchText }) => words.every((word) => searchText.includes(word)));
  };
  let isHidden = false;
  picker.onDidChangeValue(filter);
  picker.onDidAccept(() => {
    const [item] = picker.selectedItems;
    picker.hide();
    if (item) reportFailure(show(item.decision));
  });
  picker.onDidTriggerButton((button) => {
    picker.hide();
    void vscode.commands.executeCommand(button === exportButton ? "askUser.exportHistory" : "askUser.clearHistory");
  });
  picker.onDidHide(() => {
    isHidden = true;
    picker.dispose();
  });
  picker.show();

  for await (const decision of pastDecisions(host)) {
    if (isHidden) return;
    if (items.push(itemFor(decision)) === FIRST_PAGE) filter();
  }
  filter();
  picker.busy = false;
  if (items.length === 0) picker.placeholder = "No decision has been made in this workspace yet";
}

function itemFor(decision: FinalDecision): Item {
  const { form, id, scopeDigest, status } = decision;
  const given =
    status === "answered"
      ? decision.answers.flatMap(({ answer, note }) => [answer, note].flat())
      : [status === "declined" && decision.note];
  const texts = [...form.questions.map(({ text }) => text), outcomeOf(decision), ...given, form.context];
  return {
    decision,
    label: `$(${ICONS[status]}) ${asLabel(titleOf(form))}`,
    detail: `${asLabel(outcomeOf(decision), 60)} · ${asLabel(whoExactly(decision))} · ${age(Date.now() - decision.endedAt)}`,
    searchText: [...texts, whoExactly(decision), status, id, scopeDigest].filter(Boolean).join("\n").toLowerCase(),
    alwaysShow: true,
  };
}

export async function exportHistory(host: WorkspaceHost): Promise<void> {
  const defaultUri = vscode.Uri.file(join(homedir(), "ask-user-history.jsonl"));
  const uri = await vscode.window.showSaveDialog({ defaultUri, filters: { "JSON Lines": ["jsonl"] } });
  if (!uri) return;
  const lines: Buffer[] = [];
  for await (const decision of pastDecisions(host))
    lines.push(Buffer.from(`${encode(DECISION_VERSION, { decision })}\n`));
  await vscode.workspace.fs.writeFile(uri, Buffer.concat(lines.reverse()));
  offer(`Exported ${plural(lines.length, "decision")}.`, "Open", () => showBesidePanel(uri));
}

/** Resolves with whether the person went ahead. */
export async function clearHistory(host: WorkspaceHost): Promise<boolean> {
  const detail = "Open decisions and answers that have not been collected are kept. This cannot be undone.";
  const question = "Delete this workspace's past decisions and their images?";
  if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, "Delete"))) return false;
  await host.journal.history.clear();
  return true;
}
