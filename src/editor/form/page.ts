import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import * as vscode from "vscode";
import { EMPTY_STYLE_HASH } from "../../page/style-policy";
import type { FromPage, ToPage } from "../../protocol/page-messages";
import { fromPageSchema } from "../../protocol/page-schema";

const ICON_AFTER_MS = 700;

interface PageOptions {
  viewType: `askUser.${string}`;
  title: string;
  extensionUri: vscode.Uri;
  storagePaths: string[];
  column: vscode.ViewColumn;
  takeFocus: boolean;
  holdsInput: boolean;
  onMessage(message: FromPage): void;
  onClosedByPerson(): void;
}

/** A webview panel that runs our page. */
export class Page {
  readonly panel: vscode.WebviewPanel;
  #isClosing = false;

  constructor(options: PageOptions) {
    const { viewType, title, extensionUri, storagePaths, column, takeFocus } = options;
    const where = { viewColumn: column, preserveFocus: !takeFocus };
    this.panel = vscode.window.createWebviewPanel(viewType, title, where, {
      enableScripts: true,
      enableForms: false,
      retainContextWhenHidden: options.holdsInput,
      // A retained page with a find widget takes the focus whenever it is hidden, such as by a maximised terminal.
      enableFindWidget: !options.holdsInput,
      localResourceRoots: storagePaths.map((path) => vscode.Uri.file(path)),
    });
    this.panel.webview.html = htmlFor(this.panel.webview, extensionUri);
    // A tab icon makes the whole workbench work out its styles again, so it waits until the form is up.
    const icon = setTimeout(
      () => (this.panel.iconPath = vscode.Uri.joinPath(extensionUri, "media", "icon.png")),
      ICON_AFTER_MS,
    );
    this.panel.onDidDispose(() => clearTimeout(icon));
    let loads = 0;
    this.panel.webview.onDidReceiveMessage((sent) => {
      const message = fromPageSchema.parse(sent);
      // The editor holds back what is posted until the first load, so only a page that loads again needs it anew.
      if (message.type !== "ready" || ++loads > 1) options.onMessage(message);
    });
    this.panel.onDidDispose(() => this.#isClosing || options.onClosedByPerson());
  }

  post(message: ToPage): void {
    if (!this.#isClosing) void this.panel.webview.postMessage(message);
  }

  readonly imageSource = (path: string): string => this.panel.webview.asWebviewUri(vscode.Uri.file(path)).toString();

  close(): void {
    this.#isClosing = true;
    this.panel.dispose();
  }
}

// The script and style are inline because each resource request costs a round trip through the editor.
function htmlFor(webview: vscode.Webview, extensionUri: vscode.Uri): string {
  const read = (name: string) => readFileSync(vscode.Uri.joinPath(extensionUri, "dist", name).fsPath, "utf8");
  const nonce = randomBytes(16).toString("base64");
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; img-src ${webview.cspSource} data:; style-src 'nonce-${nonce}' ${EMPTY_STYLE_HASH}; script-src 'nonce-${nonce}'`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Ask User</title>
<style nonce="${nonce}">${read("webview.css")}</style>
</head>
<body><script nonce="${nonce}">${read("webview.js")}</script></body>
</html>`;
}
