import * as vscode from "vscode";

/** Desktop VS Code brings the folder's window to the front, or opens one. A browser opens a tab. */
export async function goToWindow({ uri }: { uri?: string }): Promise<void> {
  if (!uri) return vscode.commands.executeCommand("workbench.action.switchWindow");
  await vscode.commands.executeCommand("vscode.openFolder", vscode.Uri.parse(uri), { forceNewWindow: true });
}
