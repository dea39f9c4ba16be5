import * as vscode from "vscode";
import { plural } from "../../base/visible-text";
import { isOpen, isReplied } from "../../decisions/lifecycle";
import type { InboxParts } from "./inbox-actions";
import type { InboxView } from "./inbox-view";

/** A change shows at once, but a burst only this often, because each drawing keeps the window busy. */
const LEAST_GAP_MS = 250;
/** The window has one thread. A status bar that changes while a panel opens delays its form by a tenth. */
const BEHIND_FORM_MS = 300;

/** Keeps the counts in the status bar and on the inbox view's badge. They stand out while an agent waits. */
export function showCounts({ desk }: InboxParts, view: InboxView): vscode.Disposable {
  let bar: vscode.StatusBarItem | undefined;
  let update: NodeJS.Timeout | undefined;
  let drawn = { at: -Infinity, summary: "" };

  const render = () => {
    update = undefined;
    const items = desk.items();
    const open = items.filter(({ decision }) => isOpen(decision));
    const isWaiting = open.some(({ isWaitedFor }) => isWaitedFor);
    const uncollected = items.filter(({ decision }) => isReplied(decision)).length;
    const counts = [
      open.length > 0 && plural(open.length, "decision"),
      uncollected > 0 && `${uncollected} not collected`,
      desk.notSent().length > 0 && `${desk.notSent().length} not sent`,
    ].filter(Boolean);
    const summary = `Ask User: ${counts.join(", ")}. ${isWaiting ? "An agent is waiting." : "No agent is waiting."}`;
    // A draft changes with every few keys, and no count with it.
    if (summary === drawn.summary) return;
    drawn = { at: performance.now(), summary };
    view.setBadge(open.length > 0 ? { value: open.length, tooltip: plural(open.length, "open decision") } : undefined);
    if (counts.length === 0) return bar?.hide();

    bar ??= vscode.window.createStatusBarItem("decisions", vscode.StatusBarAlignment.Left);
    bar.name = "Ask User";
    bar.command = "askUser.reviewPending";
    bar.text = `$(question) ${counts.join(" · ")}`;
    bar.tooltip = summary;
    bar.accessibilityInformation = { label: summary, role: "button" };
    bar.backgroundColor = isWaiting ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    bar.show();
  };
  const renderAfter = (ms: number) => (update ??= setTimeout(render, ms));
  const renderSoon = () => renderAfter(Math.max(0, drawn.at + LEAST_GAP_MS - performance.now()));

  const dispose = () => {
    clearTimeout(update);
    bar?.dispose();
  };
  return vscode.Disposable.from(
    desk.onSaved(({ item, isNew }) => isNew && item.isPresentedHere && renderAfter(BEHIND_FORM_MS)),
    desk.onChange(renderSoon),
    { dispose },
  );
}
