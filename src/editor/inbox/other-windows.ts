import * as vscode from "vscode";
import type { Unreachable } from "../../windows/neighbours/neighbourhood";
import type { WindowHost } from "../../windows/window-host";

export const WHY_UNREACHABLE: Record<Unreachable["obstacle"], string> = {
  "another version": "It runs another version of Ask User. Update and reload it to answer here.",
  "out of reach": "It is on another machine or in a container, where this window cannot reach it.",
};

/** The windows whose open decisions can be answered only there. */
export function unreachableOf(window: WindowHost): Unreachable[] {
  return window.neighbourhood?.unreachable.filter(({ entry }) => entry.open > 0) ?? [];
}

/** Desktop VS Code brings the folder's window to the front, or opens one. A browser opens a tab. */
export async function goToWindow({ uri }: { uri?: string }): Promise<void> {
  if (!uri) return vscode.commands.executeCommand("workbench.action.switchWindow");
  await vscode.commands.executeCommand("vscode.openFolder", vscode.Uri.parse(uri), { forceNewWindow: true });
}
