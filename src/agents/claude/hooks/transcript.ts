// What a hook's event leaves out is read from the transcript. That is no documented interface, so a card does without.
import { stat } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { jsonLines } from "../../../base/json-lines";
import type { PermissionRequest } from "./event";

/** A call is written to the transcript shortly before its hook begins, if not after. */
export const TAIL_BYTES = 1_000_000;

const text = z.string().optional();
const block = z.object({ type: z.string(), text, id: text, name: text, tool_use_id: text });
/** Each block of a reply has a row of its own, under the reply's id. */
const messageRow = z.object({ message: z.object({ id: text, content: z.array(block) }) });
const modeRow = z.object({ permissionMode: z.string() });

const titleRow = z.object({ aiTitle: text, customTitle: text });

/** The title that the person has given the session, or else the one that Claude Code has made up. */
export async function titleIn({ transcript_path: path }: { transcript_path?: string | null }) {
  const titles: z.infer<typeof titleRow> = {};
  try {
    for await (const row of tailOf(path ?? "", titleRow, (line) => line.includes('-title"')))
      Object.assign(titles, row);
  } catch {
    // Before the first reply there is no transcript. The session then goes by its first prompt.
  }
  return titles.customTitle ?? titles.aiTitle;
}

/** What the agent wrote in the reply that made this call. */
export async function lastWords(request: PermissionRequest): Promise<string | undefined> {
  const path = transcriptOf(request);
  let reply: { id?: string; words?: string; openCalls: Set<unknown> } = { openCalls: new Set() };
  try {
    for await (const { message } of tailOf(path, messageRow)) {
      if (message.id !== undefined && message.id !== reply.id) reply = { id: message.id, openCalls: new Set() };
      for (const each of message.content) {
        if (each.type === "text" && message.id !== undefined) reply.words = each.text;
        if (each.type === "tool_use" && each.name === request.tool_name) reply.openCalls.add(each.id);
        if (each.type === "tool_result") reply.openCalls.delete(each.tool_use_id);
      }
    }
  } catch {
    // The transcript may not exist yet. The card is then shown without the agent's words.
    return undefined;
  }
  // With no open call, this call's reply is not written yet, and the words were about an earlier one.
  return reply.openCalls.size > 0 ? reply.words : undefined;
}

/** The event's own mode is always "plan", so this looks for the one before. */
export async function wasInAutoMode(request: PermissionRequest): Promise<boolean> {
  let mode: string | undefined;
  try {
    const rows = jsonLines(transcriptOf(request), modeRow, (line) => line.includes('"permissionMode"'));
    for await (const { permissionMode } of rows) if (permissionMode !== "plan") mode = permissionMode;
  } catch {
    // Without a transcript the earlier mode is unknown, and auto mode must not be assumed.
    return false;
  }
  return mode === "auto";
}

async function* tailOf<Row>(path: string, schema: z.ZodType<Row>, isWanted?: (line: string) => boolean) {
  yield* jsonLines(path, schema, isWanted, Math.max(0, (await stat(path)).size - TAIL_BYTES));
}

export function transcriptOf({ transcript_path: path = "", agent_id: subagent }: PermissionRequest): string {
  return !subagent ? path : join(path.replace(/\.jsonl$/, ""), "subagents", `agent-${subagent}.jsonl`);
}
