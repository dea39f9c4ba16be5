import * as vscode from "vscode";
import { oneLine } from "../../base/visible-text";
import type { Item } from "../../decisions/desk/desk";
import { whoAsks } from "../../decisions/desk/wording";
import { isPermission, titleOf } from "../../decisions/form";
import { offer } from "../report";
import { openItem, type InboxParts } from "./inbox-actions";
import { goToWindow, unreachableOf, WHY_UNREACHABLE } from "./other-windows";

const GATHER_MS = 750;
/** Questions closer together than this are one burst, and a burst gets one notification. */
const BURST_GAP_MS = 10_000;

/** Tells the person of questions that they would otherwise not see, here or in another window. */
export function createAlerts(parts: InboxParts): vscode.Disposable {
  const { desk, window, views } = parts;
  const untold = new Set<string>();
  const toldUntil = new Map<string, number>();
  const lastAlert = new Map<string, number>();
  let gathering: NodeJS.Timeout | undefined;

  const isSameBurst = (workspace: string) => {
    const before = lastAlert.get(workspace) ?? -Infinity;
    return lastAlert.set(workspace, performance.now()) && performance.now() - before < BURST_GAP_MS;
  };
  // Whoever was in that window after the question came has seen it.
  const wasSeenThere = (workspace: string, askedAt: number) =>
    window.neighbourhood?.entries.some((entry) => entry.workspace === workspace && entry.focusedAt > askedAt);

  const announce = async () => {
    gathering = undefined;
    const { focused } = vscode.window.state;
    for (const key of untold) if (desk.item(key)?.decision.status !== "pending") untold.delete(key);
    // Another window's question is kept until the person is here to be told.
    const due = [...untold]
      .flatMap((key) => desk.item(key) ?? [])
      .filter(({ project }) => focused || project.window === "this");
    for (const { decision } of due) untold.delete(decision.key);
    const isQueueInSight = focused && (await views.isPanelVisible());
    const [first, ...more] = due.filter(({ project, decision, isWaitedFor }) =>
      project.window === "this"
        ? !isQueueInSight
        : !(isQueueInSight && isWaitedFor) && !wasSeenThere(project.workspace, decision.createdAt),
    );
    if (first && !isSameBurst(first.project.workspace)) {
      offer(messageFor(first, more.length), "Answer", () => openItem(parts, first));
    }
  };

  const announceUnreachable = () => {
    for (const { entry, obstacle } of vscode.window.state.focused ? unreachableOf(window) : []) {
      const { latest, workspace, name, focusedAt } = entry;
      if (!latest || latest.askedAt <= Math.max(toldUntil.get(workspace) ?? 0, focusedAt)) continue;
      toldUntil.set(workspace, latest.askedAt);
      if (isSameBurst(workspace)) continue;
      const message = `${latest.agent} has a question in ${name}. ${WHY_UNREACHABLE[obstacle]}`;
      offer(message, "Go to Window", () => goToWindow(entry));
    }
  };

  const announceSoon = () => void (gathering ??= setTimeout(() => void announce(), GATHER_MS));
  return vscode.Disposable.from(
    desk.onSaved(({ item, isNew }) => isNew && untold.add(item.decision.key) && announceSoon()),
    window.onReviewed(announceUnreachable),
    vscode.window.onDidChangeWindowState(() => untold.size > 0 && announceSoon()),
    { dispose: () => clearTimeout(gathering) },
  );
}

function messageFor({ decision }: Item, more: number): string {
  const verb = isPermission(decision.form) ? "requests permission" : "asks";
  return `${whoAsks(decision)} ${verb}: ${oneLine(titleOf(decision.form), 120)}${more > 0 ? ` (and ${more} more)` : ""}`;
}
