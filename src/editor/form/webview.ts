import type * as vscode from "vscode";
import { outcomeOfWork } from "../../page/outcome";
import type { FromPage, ToEditorPage } from "../../protocol/page-messages";
import { requestSchema } from "../../protocol/page-schema";
import { htmlFor } from "./page-html";

/** Loads our page into a webview, and gives each of its requests an outcome. */
export function runPage(
  webview: vscode.Webview,
  extensionUri: vscode.Uri,
  receive: (message: FromPage) => unknown,
): void {
  webview.html = htmlFor(webview, extensionUri);
  webview.onDidReceiveMessage(async (sent) => {
    const { id, message } = requestSchema.parse(sent);
    const reply: ToEditorPage = { type: "outcome", id, outcome: await outcomeOfWork(() => receive(message)) };
    // The request may have closed the page, and then nobody waits for its outcome.
    await outcomeOfWork(() => webview.postMessage(reply));
  });
}
