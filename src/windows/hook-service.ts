import * as z from "zod";
import { withTimeLimit } from "../base/time-limit";
import { oneLine } from "../base/visible-text";
import { requestFor } from "../decisions/identity";
import type { Inbox } from "../decisions/inbox";
import { LIMITS } from "../decisions/limits";
import { receiptOf } from "../decisions/receipt";
import { NOTICE_ID, SETTLED, type HookCall } from "../protocol/hook-calls";
import type { ToolCall, ToolResult } from "../protocol/mcp";
import { formSchema } from "../storage/form-schema";

const id = z.string();
const prompt = z.object({ id, revises: id.optional(), form: formSchema });
const settled = z.object({ id, why: z.enum(["terminal", "interrupted", "died", "moved"]) });
const notice = z.object({ message: z.string() });

/** Opens a hook's prompt and waits. Its id is new for each run of the hook, so no answer serves twice. */
export async function servePrompt(inbox: Inbox, call: ToolCall): Promise<ToolResult> {
  const { id: promptId, revises, form } = prompt.parse(call.args);
  const before = revises === undefined ? undefined : await inbox.find(call.caller, revises).catch(() => undefined);
  // A plan that follows an approved one is a new plan.
  const supersedes = before?.status === "answered" ? undefined : before?.id;
  const decision = await inbox.ask(call.caller, { ...requestFor(form, { id: promptId, supersedes }), fromHook: true });
  call.accepted({ ...receiptOf(decision), status: "pending" });
  return withTimeLimit(call.waitSeconds, (timeUp) => inbox.wait(decision, call, timeUp));
}

/** The calls of a hook that wait for nobody. */
export async function serveReport(
  inbox: Inbox,
  name: Exclude<HookCall, "hook_prompt">,
  { caller, args }: ToolCall,
  showsNotices: boolean,
): Promise<ToolResult> {
  switch (name) {
    case "hook_settled": {
      const { id: promptId, why } = settled.parse(args);
      const { key, fromHook } = await inbox.find(caller, promptId);
      if (fromHook) await inbox.cancel(key, SETTLED[why]);
      return { ok: true, decision_id: promptId };
    }
    case "hook_notice": {
      if (!showsNotices) return { ok: true };
      const context = notice.parse(args).message.slice(0, LIMITS.context).trim() || undefined;
      const text =
        context === undefined ? "Finished" : `Finished: ${oneLine(context.replace(/\*\*|`|^#+ /gm, ""), 200)}`;
      const questions = [{ id: "q1", text, presets: [], multiSelect: false, allowCustom: false }];
      await inbox.notify(caller, requestFor({ kind: "question", questions, listed: false, context }));
      return { ok: true, decision_id: NOTICE_ID };
    }
    case "hook_went_on":
      await inbox.wentOn(caller);
      return { ok: true };
  }
}
