import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { realPathOf } from "../../base/paths";
import type { Caller } from "../../decisions/lifecycle";
import { invalid, Refusal } from "../../decisions/refusal";
import type { ToolResult } from "../../protocol/mcp";
import { belongsTo } from "../../base/checkout";
import { claudeClient } from "../../agents/claude/client";
import { Transcripts, type Conversation } from "../../agents/claude/transcripts";
import { BadConfig, CodexFailure } from "../runs/failure";
import type { Codex } from "../runs/run";
import { OUT_OF_DATE, transfer } from "../runs/transfer";
import { refusalFor } from "./job";

/** Serves `codex_transfer`. */
export async function transferForAgent(
  caller: Caller,
  named: string | undefined,
  { codex, folders, userHome }: { codex: Codex; folders: string[]; userHome: string },
): Promise<ToolResult> {
  const conversation = await conversationFor(caller, named?.trim(), userHome);
  const { path, cwd } = conversation;
  if (!(await stat(cwd).catch(() => undefined)) || !belongsTo(folders, realPathOf(cwd))) {
    throw new Refusal(
      named ? "transcript_foreign" : "workspace_untrusted",
      `That conversation belongs to ${cwd}, which is not open in this editor window. The user can open it and move the conversation from there.`,
    );
  }
  const { threadId, command, isUpToDate } = await transfer(codex, conversation).catch((error: unknown) => {
    const isNotReady = error instanceof BadConfig || (error instanceof CodexFailure && error.code === "not_installed");
    throw isNotReady ? new Refusal("codex_not_ready", error.message) : refusalFor(error);
  });
  const result = { thread_id: threadId, resume_command: command, cwd, transcript_path: path };
  return { ok: true, ...result, ...(!isUpToDate && { warning: OUT_OF_DATE }) };
}

function conversationFor(caller: Caller, named: string | undefined, userHome: string): Promise<Conversation> {
  const transcripts = new Transcripts(userHome);
  if (named)
    return transcripts.read(
      resolve(
        caller.folder,
        named.replace(/^~(?=[\\/])/, () => userHome),
      ),
    );
  if (caller.client === claudeClient.client && caller.conversation) return transcripts.find(caller.conversation);
  throw invalid("transcript_path is required, because this caller is not a Claude Code conversation.");
}
