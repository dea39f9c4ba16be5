import { homedir } from "node:os";
import * as vscode from "vscode";
import { Transcripts } from "../../agents/claude/transcripts";
import { OUT_OF_DATE, transfer } from "../../codex/runs/transfer";
import { age } from "../../base/visible-text";
import { asLabel } from "../plain-text";
import { openFolders, trustedCodex } from "./codex";
import { explainFailure } from "./tell";

export async function moveClaudeConversation(): Promise<void> {
  const codex = trustedCodex();
  const conversations = await new Transcripts(homedir()).list(openFolders());
  if (conversations.length === 0) throw new Error("Claude Code has no conversation that was started in this folder.");
  const rows = conversations.map((conversation) => ({
    conversation,
    label: asLabel(conversation.title, 100),
    description: age(Date.now() - conversation.lastSaidAt),
  }));
  const title = "Move a Claude Conversation to Codex";
  const { conversation } =
    (await vscode.window.showQuickPick(rows, { title, placeHolder: "Which conversation?" })) ?? {};
  if (!conversation) return;

  const progress = { location: vscode.ProgressLocation.Window, title: "Moving the conversation to Codex" };
  const moved = await vscode.window.withProgress(progress, () => transfer(codex, conversation).catch(explainFailure));
  if (!moved) return;
  const resume = () =>
    vscode.window
      .createTerminal({
        name: "Codex",
        cwd: conversation.cwd,
        shellPath: codex.path,
        shellArgs: ["resume", moved.threadId],
      })
      .show();
  const next = [
    { label: "$(terminal) Resume in a Terminal", act: resume },
    {
      label: "$(copy) Copy the Command",
      description: moved.command,
      act: () => vscode.env.clipboard.writeText(moved.command),
    },
  ];
  const picked = await vscode.window.showQuickPick(next, {
    title: moved.isUpToDate ? "The conversation is now a Codex thread" : OUT_OF_DATE,
    placeHolder: "Claude Code keeps its own copy.",
    ignoreFocusOut: true,
  });
  await picked?.act();
}
