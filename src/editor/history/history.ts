import * as vscode from "vscode";
import { age, oneLine } from "../../base/visible-text";
import { approvalMarkdown } from "../../decisions/approvals/approval-text";
import type { Past, Shelf } from "../../decisions/desk/archive";
import { outcomeOf, statusWord, whoExactly } from "../../decisions/desk/wording";
import { BLANK_DRAFT, questionsOf, titleOf } from "../../decisions/form";
import { isReplied } from "../../decisions/lifecycle";
import type { WindowClient } from "../../hub/client/window-client";
import type { Views } from "../form/views";
import { asLabel } from "../plain-text";
import { reportFailure } from "../report";
import { pastDecisions, type PastParts } from "./past";
import { Runs } from "../../decisions/runs";

interface Row extends vscode.QuickPickItem {
  past: Past;
  searchText: string;
}

type HistoryParts = PastParts & { views: Views; window: WindowClient };

const FIRST_PAGE = 100;
/** The search covers all, but the editor takes seconds to draw many thousands of rows. */
const MAX_ROWS = 1_000;
/** Clearing reads thousands of records. */
const CLEARING_MS = 120_000;
const ICONS = {
  answered: "check",
  declined: "circle-slash",
  superseded: "replace",
  cancelled: "close",
};
const SHELF_LOOKS = {
  history: { title: "Decision History", other: "routine", otherIcon: "shield" },
  routine: { title: "Permission Prompts", other: "history", otherIcon: "history" },
} as const;
const DELETE = { iconPath: new vscode.ThemeIcon("trash"), tooltip: "Delete This Record" };

export async function showHistory(parts: HistoryParts, shelf: Shelf = "history", search = ""): Promise<void> {
  const picker = vscode.window.createQuickPick<Row>();
  const exportButton = { iconPath: new vscode.ThemeIcon("export"), tooltip: "Export as JSON Lines" };
  const clearButton = { iconPath: new vscode.ThemeIcon("clear-all"), tooltip: "Clear History" };
  const { title, other, otherIcon } = SHELF_LOOKS[shelf];
  const otherButton = { iconPath: new vscode.ThemeIcon(otherIcon), tooltip: `Show ${SHELF_LOOKS[other].title}` };
  Object.assign(picker, { title, value: search, busy: true, buttons: [otherButton, exportButton, clearButton] });
  picker.placeholder = "Search questions, answers, notes, contexts, agents, projects, ids and digests";

  const rows: Row[] = [];
  // The editor's own filter sees only the rows, which show the start of each text.
  const filter = () => {
    const words = picker.value.toLowerCase().split(/\s+/);
    picker.items = rows.filter(({ searchText }) => words.every((word) => searchText.includes(word))).slice(0, MAX_ROWS);
  };
  let isHidden = false;
  picker.onDidChangeValue(filter);
  picker.onDidAccept(() => {
    const past = picker.selectedItems[0]?.past;
    picker.hide();
    if (past) reportFailure(parts.views.showRecord({ ...past, draft: BLANK_DRAFT, isWaitedFor: false }));
  });
  picker.onDidTriggerButton((button) => {
    const { value } = picker;
    picker.hide();
    if (button === otherButton) reportFailure(showHistory(parts, other, value));
    else
      void vscode.commands.executeCommand(button === exportButton ? "askUser.exportHistory" : "askUser.clearHistory");
  });
  picker.onDidTriggerItemButton(({ item }) => {
    const { value } = picker;
    picker.hide();
    reportFailure(deleteRecord(item.past, parts).then(() => showHistory(parts, shelf, value)));
  });
  picker.onDidHide(() => {
    isHidden = true;
    picker.dispose();
  });
  picker.show();

  for await (const past of pastDecisions(parts, [shelf])) {
    if (isHidden) return;
    if (rows.push(rowFor(past)) === FIRST_PAGE) filter();
  }
  filter();
  picker.busy = false;
  if (rows.length === 0)
    picker.placeholder = `Nothing here yet. The first button above shows ${SHELF_LOOKS[other].title}.`;
}

function rowFor(past: Past): Row {
  const { decision, project } = past;
  const { form, id, scopeDigest, status } = decision;
  const given = [
    status === "answered" && decision.answers.map(({ answer, note }) => [answer, note]),
    status === "declined" && decision.note,
    isReplied(decision) && [decision.device, decision.comments.map(({ text }) => text)],
  ];
  const content = form.kind === "approval" ? approvalMarkdown(form.approval) : form.context;
  const texts = [questionsOf(form).map(({ heading, text }) => [heading, text]), outcomeOf(decision), given, content];
  const facts = [whoExactly(decision), project.name, statusWord(decision), id, scopeDigest];
  return {
    past,
    label: `$(${ICONS[status]}) ${asLabel(titleOf(form))}`,
    detail: `${asLabel(outcomeOf(decision), 60)} · ${asLabel(whoExactly(decision))} · ${age(Date.now() - decision.endedAt)}`,
    searchText: [texts, facts].flat(5).filter(Boolean).join("\n").toLowerCase(),
    buttons: [DELETE],
    alwaysShow: true,
  };
}

async function deleteRecord(past: Past, parts: HistoryParts): Promise<void> {
  const { decision } = past;
  const isOwed = isReplied(decision) && !decision.collected;
  const detail = `${isOwed ? `${oneLine(decision.caller.label, 60)} has not collected it, and then never can. ` : ""}This cannot be undone.`;
  const question = `Delete the record of “${oneLine(titleOf(decision.form), 80)}”?`;
  if (await vscode.window.showWarningMessage(question, { modal: true, detail }, "Delete")) {
    await (await parts.window.link()).request("forget", { path: past.project.path, key: decision.key });
    await parts.views.closeRecord();
  }
}

export async function clearHistory({ window, views }: HistoryParts): Promise<void> {
  const detail = "Open decisions and answers that have not been collected are kept. This cannot be undone.";
  const question = "Delete this project's past decisions, their images and Codex transcripts?";
  const everywhere = "Delete in All Projects";
  const pressed = await vscode.window.showWarningMessage(question, { modal: true, detail }, "Delete", everywhere);
  if (!pressed) return;
  const { RunLog } = await import("../../codex/runs/run-log");
  const scope = pressed === everywhere ? "all" : "this project";
  for (const path of await (await window.link()).request("clearHistory", scope, CLEARING_MS)) {
    await new RunLog({ path, runs: new Runs() }).forgetEnded();
  }
  await views.closeRecord();
}
