import { resolve } from "node:path";
import * as vscode from "vscode";
import { oneLine } from "../../base/visible-text";
import { columnBesidePanel } from "../columns";
import { linkTarget } from "../../page/context/link-target";

/** Opens a link from a context. A relative path is looked for from the caller's folder, then the workspace's. */
export async function openLink(href: string, callerFolder: string): Promise<unknown> {
  const target = linkTarget(href);
  if (!target) return;
  if (target.kind === "web") return vscode.env.openExternal(vscode.Uri.parse(target.url));

  const folders = [callerFolder, ...(vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath)];
  for (const folder of folders) {
    const uri = vscode.Uri.file(resolve(folder, target.path));
    const stat = await vscode.workspace.fs.stat(uri).then(undefined, () => undefined);
    if (!stat || !(stat.type & vscode.FileType.File)) continue;
    const at = new vscode.Position(Math.max((target.line ?? 1) - 1, 0), Math.max((target.column ?? 1) - 1, 0));
    const options = { viewColumn: columnBesidePanel(), selection: new vscode.Range(at, at) };
    return vscode.commands.executeCommand("vscode.open", uri, options);
  }
  throw new Error(`There is no file ${oneLine(target.path, 200)}.`);
}
