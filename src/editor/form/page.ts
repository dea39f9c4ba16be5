import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import * as vscode from "vscode";
import * as z from "zod";
import type { Image } from "../../decisions/form";
import { entriesSchema } from "../../storage/records";
import type { FromPage, ShownImage, ToPage } from "../../protocol/page-messages";

const key = z.string();
const fromPage: z.ZodType<FromPage> = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ready") }),
  z.object({ type: z.literal("presence"), hasFocus: z.boolean(), hasRoom: z.boolean() }),
  z.object({ type: z.enum(["draft", "submit", "decline", "later", "chat", "discard"]), key, entries: entriesSchema }),
  z.object({ type: z.literal("move"), by: z.literal([1, -1]) }),
  z.object({ type: z.literal("attach"), key, base64: z.string() }),
  z.object({ type: z.literal("detach"), key, path: z.string() }),
  z.object({ type: z.literal("link"), href: z.string() }),
  z.object({ type: z.literal("diff"), key, file: z.string() }),
]);

// The toolkit probes for adopted style sheets with an empty style element.
const EMPTY_STYLE_HASH = "'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='";

const ICON_AFTER_MS = 700;

interface PageOptions {
  viewType: `askUser.${string}`;
  title: string;
  extensionUri: vscode.Uri;
  imagesPath: string;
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
    const { viewType, title, extensionUri, imagesPath, column, takeFocus } = options;
    const where = { viewColumn: column, preserveFocus: !takeFocus };
    this.panel = vscode.window.createWebviewPanel(viewType, title, where, {
      enableScripts: true,
      enableForms: false,
      retainContextWhenHidden: options.holdsInput,
      // A retained page with a find widget takes the focus whenever it is hidden, such as by a maximised terminal.
      enableFindWidget: !options.holdsInput,
      localResourceRoots: [vscode.Uri.file(imagesPath)],
    });
    this.panel.webview.html = htmlFor(this.panel.webview, extensionUri);
    // A tab icon makes the whole workbench work out its styles again, so it waits until the form is up.
    const icon = setTimeout(
      () => (this.panel.iconPath = vscode.Uri.joinPath(extensionUri, "media", "icon.png")),
      ICON_AFTER_MS,
    );
    this.panel.onDidDispose(() => clearTimeout(icon));
    this.panel.webview.onDidReceiveMessage((message) => options.onMessage(fromPage.parse(message)));
    this.panel.onDidDispose(() => this.#isClosing || options.onClosedByPerson());
  }

  post(message: ToPage): void {
    if (!this.#isClosing) void this.panel.webview.postMessage(message);
  }

  shown(images: Image[]): ShownImage[] {
    return images.map(({ path }) => ({ path, src: this.panel.webview.asWebviewUri(vscode.Uri.file(path)).toString() }));
  }

  close(): void {
    this.#isClosing = true;
    this.panel.dispose();
  }
}

// The script and style are inline because each resource request costs a round trip through the editor.
function htmlFor(webview: vscode.Webview, extensionUri: vscode.Uri): string {
  const read = (name: string) => readFileSync(vscode.Uri.joinPath(extensionUri, "dist", name).fsPath, "utf8");
  const nonce = randomBytes(16).toString("base64");
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; img-src ${webview.cspSource}; style-src 'nonce-${nonce}' ${EMPTY_STYLE_HASH}; script-src 'nonce-${nonce}'`;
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
