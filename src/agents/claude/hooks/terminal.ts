import { closeSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { unlessItFails } from "../../../base/errors";
import { claudeFolder } from "../client";
import { nameOfCall, type readNotes } from "../mod/link-notes";
import type { PermissionRequest } from "./event";
import { TAIL_BYTES, transcriptOf } from "./transcript";

const sessionFile = z.object({ status: z.string(), statusUpdatedAt: z.number().catch(0) });

const text = z.string().optional().catch(undefined);
const toolCall = z.object({ type: text, name: text, input: z.unknown().optional() });
const transcriptRow = toolCall.extend({
  timestamp: text,
  // A message that is only text has a string for its content, and no calls.
  message: z
    .object({ content: z.array(toolCall.extend({ id: text, tool_use_id: text })) })
    .optional()
    .catch(undefined),
});

export type ReadNotes = () => ReturnType<typeof readNotes>;

/**
 * Tells whether the person has answered this prompt in the terminal, as a Yes there sends the hook no signal. Without the
 * mod, this reads two files that Claude Code keeps for itself. If they change, the form stays until the hook is ended.
 */
export function watchTerminal(asked: PermissionRequest, pid: number | undefined, notes: ReadNotes): () => boolean {
  const signs = [stopsWaiting(asked, pid), startsOrEnds(asked)];
  const thisCall = nameOfCall(asked.tool_name, asked.tool_input, asked.agent_id);
  // That no dialog is open says nothing of a subagent's prompt, whose dialog may be still to come.
  const isThis = (call: string | undefined) => call === thisCall || (call === undefined && !asked.agent_id);
  return () =>
    notes()?.some(({ at, call }) => at > performance.timeOrigin && isThis(call)) ??
    // A file that is missing or half written says nothing yet, and is read again at the next check.
    signs.some((sign) => unlessItFails(sign));
}

/** The session's status is "waiting" while any prompt is up. */
function stopsWaiting(asked: PermissionRequest, pid: number | undefined): () => boolean {
  let hasWaited = false;
  return () => {
    const json = readFileSync(join(claudeFolder(process.env), "sessions", `${pid}.json`), "utf8");
    const { status, statusUpdatedAt } = sessionFile.parse(JSON.parse(json));
    hasWaited ||= status === "waiting";
    // A prompt can come and go between two looks. A subagent's can also be still to come.
    return status !== "waiting" && (hasWaited || (!asked.agent_id && statusUpdatedAt > performance.timeOrigin));
  };
}

/** With several prompts in a row the status stays, but the transcript shows this call start or end. */
function startsOrEnds(asked: PermissionRequest): () => boolean {
  const [path, { tool_name: tool, tool_input: input }] = [transcriptOf(asked), asked];
  const ids = new Set<unknown>();
  let offset: number | undefined;
  const isThisCall = (call: z.infer<typeof toolCall>) =>
    call.name === tool && (tool === "ExitPlanMode" || isDeepStrictEqual(call.input, input));
  const settles = (line: string) => {
    const row = unlessItFails(() => transcriptRow.parse(JSON.parse(line)));
    if (!row) return false;
    const blocks = row.message?.content ?? [];
    for (const block of blocks) if (block.type === "tool_use" && isThisCall(block)) ids.add(block.id);
    if (!(Date.parse(row.timestamp ?? "") > performance.timeOrigin)) return false;
    return (row.type === "call-started" && isThisCall(row)) || blocks.some((block) => ids.has(block.tool_use_id));
  };
  return () => {
    const file = openSync(path, "r");
    try {
      const { size } = fstatSync(file);
      const isMidLine = offset === undefined && size > TAIL_BYTES;
      offset ??= Math.max(0, size - TAIL_BYTES);
      const bytes = Buffer.alloc(Math.max(0, size - offset));
      const whole = bytes.subarray(0, readSync(file, bytes, { position: offset })).lastIndexOf("\n") + 1;
      offset += whole;
      return bytes
        .toString("utf8", 0, whole)
        .split("\n")
        .slice(isMidLine ? 1 : 0, -1)
        .some(settles);
    } finally {
      closeSync(file);
    }
  };
}
