import * as vscode from "vscode";
import { titleOf } from "../../decisions/form";
import type { Decision } from "../../decisions/lifecycle";
import { oneLine } from "../../base/visible-text";
import type { WindowEntry } from "../../windows/registry";
import type { WorkspaceHost } from "../../windows/workspace-host";
import { whoAsks } from "../../decisions/desk/wording";
import { offer } from "../report";

const GATHER_MS = 750;
/** Questions closer together than this are one burst, and a burst gets one notification. */
const BURST_GAP_MS = 10_000;

interface AlertParts {
  host: WorkspaceHost;
  isPanelVisible(): Promise<boolean>;
  open(key: string): Promise<void>;
}

/** Tells the person of questions that they would otherwise not see, here or in another window. */
export function createAlerts(parts: AlertParts): vscode.Disposable {
  const { host } = parts;
  let gathered: string[] = [];
  let gathering: NodeJS.Timeout | undefined;
  let quietUntil = 0;

  const announce = async () => {
    const pending = gathered.flatMap((key) => host.inbox.get(key) ?? []).filter(({ status }) => status === "pending");
    [gathered, gathering] = [[], undefined];
    const [first] = pending;
    if (!first || (vscode.window.state.focused && (await parts.isPanelVisible()))) return;
    const isSameBurst = Date.now() < quietUntil;
    quietUntil = Date.now() + BURST_GAP_MS;
    if (!isSameBurst) offer(messageFor(first, pending.length - 1), "Answer", () => parts.open(first.key));
  };

  const alerted = new Map<string, number>();
  const announceOthers = () => {
    if (!vscode.window.state.focused) return;
    for (const window of host.others) {
      const { latest, workspace, name, focusedAt } = window;
      const before = alerted.get(workspace) ?? 0;
      // Whoever was in that window after the question came has seen it.
      if (!latest || latest.askedAt <= Math.max(before, focusedAt)) continue;
      alerted.set(workspace, latest.askedAt);
      if (latest.askedAt - before < BURST_GAP_MS) continue;
      const message = `${latest.agent} has a question in ${name}.`;
      if (window.uri) offer(message, "Go to Window", () => goToWindow(window));
      else offer(message, "Review", () => vscode.commands.executeCommand("askUser.reviewPending"));
    }
  };

  return vscode.Disposable.from(
    host.inbox.onSaved(({ decision, isNew }) => {
      if (!isNew) return;
      gathered.push(decision.key);
      gathering ??= setTimeout(() => void announce(), GATHER_MS);
    }),
    host.onOthers(announceOthers),
    vscode.window.onDidChangeWindowState(announceOthers),
    { dispose: () => clearTimeout(gathering) },
  );
}

function messageFor(first: Decision, more: number): string {
  const verb = first.form.permission ? "requests permission" : "asks";
  return `${whoAsks(first)} ${verb}: ${oneLine(titleOf(first.form), 120)}${more > 0 ? ` (and ${more} more)` : ""}`;
}

/** Desktop VS Code brings the folder's window to the front. A browser opens a tab, which then takes over. */
export async function goToWindow({ uri }: WindowEntry): Promise<void> {
  if (!uri) return vscode.commands.executeCommand("workbench.action.switchWindow");
  await vscode.commands.executeCommand("vscode.openFolder", vscode.Uri.parse(uri), { forceNewWindow: true });
}
