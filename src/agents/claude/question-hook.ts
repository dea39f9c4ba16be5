import { randomUUID } from "node:crypto";
import { json } from "node:stream/consumers";
import * as z from "zod";
import { isOpenStatus } from "../../decisions/lifecycle";
import { callerOf } from "../../bridge/clients";
import { EditorCaller } from "../../bridge/editor-caller";
import { outcomeSchema } from "../../bridge/outcome";
import { claudeClient } from "./client";
import { askUserHome } from "../../base/home";
import { A_DAY_SECONDS } from "../../base/time-limit";
import { bridgeLog } from "../../bridge/bridge-log";
import { questionsInput, replyTo, requestFor } from "./questions";

const hookInput = z.object({
  session_id: z.string(),
  cwd: z.string(),
  tool_name: z.literal("AskUserQuestion"),
  tool_use_id: z.string().default(randomUUID),
  tool_input: questionsInput,
});
type HookInput = z.infer<typeof hookInput>;

/** Brings Claude Code's built-in question to the panel. With no output and exit code 0, the terminal asks instead. */
export async function serveQuestionHook(): Promise<void> {
  try {
    const output = await answer(hookInput.parse(await json(process.stdin)));
    if (output) console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: "PreToolUse", ...output } }));
  } catch (error) {
    bridgeLog(askUserHome())("The question hook stepped aside.", { error });
    console.error("ask-user: could not ask in the editor, so the terminal will.");
  }
}

async function answer(input: HookInput): Promise<object | undefined> {
  const editor = new EditorCaller(callerOf(claudeClient, input.cwd, input.session_id));
  const named = { decision_id: input.tool_use_id };
  const withdraw = () => editor.call("withdraw_decision", named, 0);
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) {
    process.once(signal, () => void withdraw().finally(() => process.exit(0)));
  }

  let outcome = outcomeSchema.parse(
    await editor.call("ask_user", { ...requestFor(input.tool_input), ...named }, A_DAY_SECONDS),
  );
  // The terminal is about to ask, and one question must not stand in two places. A last-moment answer still counts.
  if ("status" in outcome && isOpenStatus(outcome.status)) outcome = outcomeSchema.parse(await withdraw());
  if ("error" in outcome) return undefined;

  const reply = replyTo(input.tool_input, outcome);
  if (reply && "refusal" in reply) return { permissionDecision: "deny", permissionDecisionReason: reply.refusal };
  return reply && { permissionDecision: "allow", ...reply };
}
