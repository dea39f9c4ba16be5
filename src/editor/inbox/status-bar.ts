import * as vscode from "vscode";
import { isOpen } from "../../decisions/lifecycle";
import { plural } from "../../base/visible-text";
import type { WorkspaceHost } from "../../windows/workspace-host";

/** Counts open decisions, uncollected answers and what waits in other windows. It stands out while an agent waits. */
export function createStatusBar(host: WorkspaceHost): vscode.Disposable {
  let item: vscode.StatusBarItem | undefined;
  let update: NodeJS.Timeout | undefined;

  const render = () => {
    update = undefined;
    const all = host.inbox.all();
    const open = all.filter(isOpen);
    const waiting = open.filter(({ key }) => host.inbox.isWaitedFor(key)).length;
    const uncollected = all.filter(({ status }) => status === "answered" || status === "declined").length;
    const elsewhere = host.others.reduce((sum, window) => sum + window.open, 0);
    const parts = [
      open.length > 0 && plural(open.length, "decision"),
      uncollected > 0 && `${uncollected} not collected`,
      elsewhere > 0 && `${elsewhere} in other windows`,
    ].filter(Boolean);
    if (parts.length === 0) return item?.hide();

    item ??= vscode.window.createStatusBarItem("decisions", vscode.StatusBarAlignment.Left);
    const summary = `Ask User: ${parts.join(", ")}. ${waiting > 0 ? "An agent is waiting." : "No agent is waiting here."}`;
    item.name = "Ask User";
    item.command = "askUser.reviewPending";
    item.text = `$(question) ${parts.join(" · ")}`;
    item.tooltip = summary;
    item.accessibilityInformation = { label: summary, role: "button" };
    item.backgroundColor = waiting > 0 ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    item.show();
  };
  // Late enough that the form is painted first.
  const renderSoon = () => (update ??= setTimeout(render, 50));

  const dispose = () => {
    clearTimeout(update);
    item?.dispose();
  };
  return vscode.Disposable.from(host.inbox.onChange(renderSoon), host.onOthers(renderSoon), { dispose });
}
