import { homedir } from "node:os";
import { join } from "node:path";
import * as vscode from "vscode";
import { replaceFile } from "../../base/files";
import { encode } from "../../base/versioned";
import { plural } from "../../base/visible-text";
import { isReplied } from "../../decisions/lifecycle";
import { DECISION_VERSION } from "../../storage/versions";
import { showBesidePanel } from "../columns";
import { offer } from "../report";
import { pastDecisions, type PastParts } from "./past";

/** Writes one record a line, oldest first, each with its project and its images. */
export async function exportHistory(parts: PastParts): Promise<void> {
  const defaultUri = vscode.Uri.file(join(homedir(), "ask-user-history.jsonl"));
  const uri = await vscode.window.showSaveDialog({ defaultUri, filters: { "JSON Lines": ["jsonl"] } });
  if (!uri) return;
  const lines: Buffer[] = [];
  for await (const { decision, project } of pastDecisions(parts)) {
    const images: Record<string, string | undefined> = {};
    for (const { path } of isReplied(decision) ? decision.images : []) {
      images[path] = (await parts.archive.readImage(path))?.toString("base64");
    }
    lines.push(Buffer.from(`${encode(DECISION_VERSION, { decision, project: project.name, images })}\n`));
  }
  const content = Buffer.concat(lines.reverse());
  // The editor's own write cannot set a mode, but only it can reach the person's machine from a remote window.
  await (uri.scheme === "file" ? replaceFile(uri.fsPath, content) : vscode.workspace.fs.writeFile(uri, content));
  offer(`Exported ${plural(lines.length, "decision")}.`, "Open", () => showBesidePanel(uri));
}
