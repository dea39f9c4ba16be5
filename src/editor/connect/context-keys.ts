import * as vscode from "vscode";

/** What the manifest's `when` clauses and the walkthrough's ticks go by. */
type ContextKey = "askUser.hasCodex" | "askUser.hasConnected" | "askUser.sampleAnswered" | "askUser.sampleReplied";

export async function setContext(key: ContextKey, value: boolean): Promise<void> {
  await vscode.commands.executeCommand("setContext", key, value);
}
