import * as vscode from "vscode";
import { TRANSCRIPT_SUFFIX } from "../../storage/unfinished-jobs";
import { columnBesidePanel } from "../columns";

/** A transcript is a plain file, so the editor itself reloads it as it grows and restores its tab, in any window. */
export async function showTranscript(path: string, { preserveFocus = false } = {}): Promise<void> {
  const options = { preview: false, preserveFocus, viewColumn: columnBesidePanel() };
  showEnd(await vscode.window.showTextDocument(vscode.Uri.file(path), options));
}

/** Keeps the end of a growing transcript in view, unless the person has scrolled away from it. */
export function followTranscripts(): vscode.Disposable {
  return vscode.workspace.onDidChangeTextDocument(({ document, contentChanges: [change] }) => {
    if (!change || !document.fileName.endsWith(TRANSCRIPT_SUFFIX)) return;
    const lastLineBefore =
      document.lineCount - change.text.split("\n").length + change.range.end.line - change.range.start.line;
    for (const editor of vscode.window.visibleTextEditors) {
      const lastSeen = editor.visibleRanges.at(-1)?.end.line ?? 0;
      // Each entry ends with a blank line.
      if (editor.document === document && lastSeen >= lastLineBefore - 2) showEnd(editor);
    }
  });
}

function showEnd(editor: vscode.TextEditor): void {
  editor.revealRange(editor.document.lineAt(editor.document.lineCount - 1).range);
}
