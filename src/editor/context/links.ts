import { homedir } from "node:os";
import { join, resolve } from "node:path";
import * as vscode from "vscode";
import { oneLine } from "../../base/visible-text";
import { columnBesidePanel } from "../columns";
import { linkTarget } from "../../page/context/link-target";

declare module "vscode" {
  namespace env {
    /** The editor also takes a string, and opens it as written. A `Uri` would decode escapes such as `%2F` for good. */
    function openExternal(target: string): Thenable<boolean>;
  }
}

/** Opens a link from a context. A relative path is looked for from the caller's folder, then the workspace's. */
export async function openLink(href: string, callerFolder: string): Promise<unknown> {
  const target = linkTarget(href);
  if (!target) return;
  if (target.kind === "web") return vscode.env.openExternal(target.url);

  const folders = [callerFolder, ...(vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath)];
  for (const path of readingsOf(target.path).flatMap((each) => folders.map((folder) => resolve(folder, each)))) {
    const uri = vscode.Uri.file(path);
    const stat = await vscode.workspace.fs.stat(uri).then(undefined, () => undefined);
    if (!stat || !(stat.type & vscode.FileType.File)) continue;
    const at = new vscode.Position(Math.max((target.line ?? 1) - 1, 0), Math.max((target.column ?? 1) - 1, 0));
    const options = { viewColumn: columnBesidePanel(), selection: new vscode.Range(at, at) };
    return vscode.commands.executeCommand("vscode.open", uri, options);
  }
  throw new Error(`There is no file ${oneLine(target.path, 200)}.`);
}

/** A code span with a space in it is either one path, or a command that ends in one. */
function readingsOf(path: string): string[] {
  const paths = [path, path.split(" ").at(-1) ?? path].filter((each) => linkTarget(each)?.kind === "file");
  return paths.map((each) => (each.startsWith("~/") ? join(homedir(), each.slice(2)) : each));
}
