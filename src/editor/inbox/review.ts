import * as vscode from "vscode";
import { markedLabel, shownPresets, titleOf } from "../../decisions/form";
import type { Inbox } from "../../decisions/inbox";
import { isOpen, type Decision, type FinalDecision } from "../../decisions/lifecycle";
import { age, plural } from "../../base/visible-text";
import type { WorkspaceHost } from "../../windows/workspace-host";
import { goToWindow } from "./alerts";
import { outcomeOf, whoExactly } from "../../decisions/desk/wording";
import { asLabel } from "../plain-text";
import { offer, reportFailure } from "../report";

interface ReviewParts {
  host: WorkspaceHost;
  open(key: string): Promise<void>;
  showRecord(decision: FinalDecision): Promise<void>;
}

interface Action {
  act?(this: void): Promise<unknown>;
}
type Item = vscode.QuickPickItem & Action;

/** Longer text would be cut off in the palette, and nobody should answer what they cannot read. */
const READABLE_LENGTH = 80;

/** Lists open decisions, uncollected answers and other windows' decisions. */
export function reviewPending(parts: ReviewParts): void {
  const items = itemsFor(parts);
  if (items.length === 0) {
    return offer("No decision is pending.", "Show History", () =>
      vscode.commands.executeCommand("askUser.showHistory"),
    );
  }
  // The list stays as it was opened: rows that moved could put another decision under the pointer.
  const picker = vscode.window.createQuickPick<Item>();
  Object.assign(picker, { items, title: "Pending Decisions", placeholder: "Pick a decision to open it" });
  picker.matchOnDescription = picker.matchOnDetail = true;
  const run = (action: Action | undefined) => {
    if (!action?.act) return;
    picker.hide();
    reportFailure(action.act());
  };
  picker.onDidAccept(() => run(picker.selectedItems[0]));
  picker.onDidTriggerItemButton(({ button: pressed }) => run(pressed as Action));
  picker.onDidHide(() => picker.dispose());
  picker.show();
}

function itemsFor(parts: ReviewParts): Item[] {
  const { inbox, others } = parts.host;
  const uncollected = inbox.all().flatMap((decision) => (isOpen(decision) ? [] : [decision]));
  const windows = others.filter((window) => window.open > 0);
  const askedBy = (decision: Decision) =>
    asLabel([whoExactly(decision), age(Date.now() - decision.createdAt)].filter(Boolean).join(" · "), 400);
  return [
    ...inbox.open().map((decision) => openItem(decision, askedBy(decision), parts)),
    ...section("Not collected", uncollected, (decision) => ({
      label: `$(check) ${asLabel(titleOf(decision.form))}`,
      description: asLabel(outcomeOf(decision), 60),
      detail: `${askedBy(decision)} · ${decision.status}, not collected`,
      buttons: [button("archive", "Move to History", () => inbox.archive(decision.key))],
      act: () => parts.showRecord(decision),
    })),
    ...section("Other windows", windows, (window) => ({
      label: `$(window) ${asLabel(window.name)}`,
      description: plural(window.open, "open decision"),
      act: () => goToWindow(window),
    })),
  ];
}

function openItem(decision: Decision, askedBy: string, parts: ReviewParts): Item {
  const { inbox } = parts.host;
  const { key, form, status } = decision;
  const icon = form.permission ? "shield" : status === "dismissed" ? "bell-slash" : "question";
  const facts = [
    form.permission && "permission request",
    askedBy,
    status === "dismissed" && "dismissed",
    inbox.isWaitedFor(key) ? "agent is waiting" : "not waiting",
  ];
  const answerHere = () => answerInPalette(decision, inbox, () => parts.open(key));
  return {
    label: `$(${icon}) ${asLabel(titleOf(form))}`,
    description: form.questions.length > 1 ? `and ${form.questions.length - 1} more` : undefined,
    detail: facts.filter(Boolean).join(" · "),
    buttons: [
      ...(isSimpleChoice(decision, inbox) ? [button("reply", "Answer Here", answerHere)] : []),
      button("trash", "Discard", () => inbox.discard(key)),
    ],
    act: () => parts.open(key),
  };
}

function isSimpleChoice(decision: Decision, inbox: Inbox): boolean {
  const { questions, context, permission } = decision.form;
  const [question] = questions;
  if (!question || questions.length > 1 || context !== undefined || permission) return false;
  const texts = [question.text, ...question.presets.flatMap(({ label, description = "" }) => [label, description])];
  // A note or image in the draft would be sent unseen, or dropped.
  const { entries, images } = inbox.draftOf(decision);
  const hasDraft = images.length > 0 || entries.some(({ text }) => text !== "");
  const isReadable = texts.every((text) => text.length <= READABLE_LENGTH);
  return !question.multiSelect && question.presets.length > 0 && isReadable && !hasDraft;
}

async function answerInPalette({ key, form }: Decision, inbox: Inbox, open: () => Promise<void>): Promise<void> {
  const items: Item[] = [
    // The first row is active from the start, so it must be one that answers nothing.
    { label: "$(link-external) Open the Form", act: open },
    ...section("Answer", form.questions.flatMap(shownPresets), (preset) => ({
      label: asLabel(markedLabel(preset)),
      detail: preset.description && asLabel(preset.description),
      act: () => inbox.submit(key, [{ picked: [preset.index], text: "" }]),
    })),
    { label: "", kind: vscode.QuickPickItemKind.Separator },
    { label: "$(circle-slash) Decline", act: () => inbox.decline(key, []) },
    { label: "$(trash) Discard", act: () => inbox.discard(key) },
  ];
  const picked = await vscode.window.showQuickPick(items, {
    placeHolder: asLabel(titleOf(form)),
    title: "Answer Here",
  });
  await picked?.act?.();
}

function section<Entry>(label: string, entries: Entry[], toItem: (entry: Entry) => Item): Item[] {
  return entries.length === 0 ? [] : [{ label, kind: vscode.QuickPickItemKind.Separator }, ...entries.map(toItem)];
}

function button(icon: string, tooltip: string, act: () => Promise<unknown>): vscode.QuickInputButton & Action {
  return { iconPath: new vscode.ThemeIcon(icon), tooltip, act };
}
