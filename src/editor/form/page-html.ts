import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import * as vscode from "vscode";
import { EMPTY_STYLE_HASH } from "../../page/style-policy";

// The script and style are inline because each resource request costs a round trip through the editor.
export function htmlFor(webview: vscode.Webview, extensionUri: vscode.Uri): string {
  const read = (name: string) => readFileSync(vscode.Uri.joinPath(extensionUri, "dist", name).fsPath, "utf8");
  const nonce = randomBytes(16).toString("base64");
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; img-src ${webview.cspSource} data:; style-src 'nonce-${nonce}' ${EMPTY_STYLE_HASH}; script-src 'nonce-${nonce}'`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="diagrams" content="${webview.asWebviewUri(vscode.Uri.joinPath(extensionUri, "dist", "diagrams.js")).toString()}">
<title>Ask User</title>
<style nonce="${nonce}">${read("webview.css")}</style>
</head>
<body><script nonce="${nonce}">${read("webview.js")}</script></body>
</html>`;
}

/** The folders from which a page may load: the diagram library's, and those that hold stored images. */
export const resourceRoots = (extensionUri: vscode.Uri, storagePaths: readonly string[]): vscode.Uri[] => [
  vscode.Uri.joinPath(extensionUri, "dist"),
  ...storagePaths.map((path) => vscode.Uri.file(path)),
];
