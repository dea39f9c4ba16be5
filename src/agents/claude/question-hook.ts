import { randomUUID } from "node:crypto";
import { json } from "node:stream/consumers";
import * as z from "zod";
import { isOpenStatus } from "../../decisions/lifecycle";
import { fenced } from "../../base/visible-text";
import { A_DAY_SECONDS } from "../../setup/server-entry";
import { callerOf } from "../../bridge/clients";
import { EditorCaller } from "../../bridge/editor-caller";
import { outcomeSchema } from "../../bridge/outcome";
import { claudeClient } from "./client";
import { askUserHome } from "../../base/home";
import { bridgeLog } from "../../bridge/bridge-log";

const optionalText = z.string().optional();
const hookInput = z.object({
  session_id: z.string(),
  cwd: z.string(),
  tool_name: z.literal("AskUserQuestion"),
  tool_use_id: z.string().default(randomUUID),
  tool_input: z.looseObject({
    questions: z.array(
      z.looseObject({
        question: z.string(),
        header: optionalText,
        multiSelect: z.boolean().optional(),
        options: z
          .array(z.looseObject({ label: z.string(), description: optionalText, preview: optionalText }))
          .optional(),
      }),
    ),
  }),
});
type HookInput = z.infer<typeof hookInput>;
type Questions = HookInput["tool_input"]["questions"];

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

  let outcome = outcomeSchema.parse(await editor.call("ask_user", { ...requestFor(input), ...named }, A_DAY_SECONDS));
  // The terminal is about to ask, and one question must not stand in two places. A last-moment answer still counts.
  if ("status" in outcome && isOpenStatus(outcome.status)) outcome = outcomeSchema.parse(await withdraw());
  if ("error" in outcome) return undefined;

  if (outcome.status === "declined") {
    const note = outcome.note === undefined ? "" : ` Their note: ${outcome.note}`;
    return {
      permissionDecision: "deny",
      permissionDecisionReason: `The user declined to answer. That is no consent.${note}`,
    };
  }
  if (!outcome.answers) return undefined;
  const images = (outcome.images ?? []).map(({ path }) => ` (attached image: ${path})`).join("");
  const questions = withDistinctTexts(input.tool_input.questions);
  const answers = outcome.answers.map(({ answer: given, note }, index) => {
    const picked = [given].flat().join(", ") || "None of these";
    const text = `${picked}${note === undefined ? "" : ` (note: ${note})`}${index === 0 ? images : ""}`;
    return [questions[index]?.question, text];
  });
  const updatedInput = { ...input.tool_input, questions, answers: Object.fromEntries(answers) };
  return { permissionDecision: "allow", updatedInput };
}

/** Claude Code keys answers by the question's text, so questions that share theirs are numbered for the model. */
function withDistinctTexts(questions: Questions): Questions {
  const texts = new Set(questions.map(({ question }) => question));
  if (texts.size === questions.length) return questions;
  return questions.map((each, index) => ({
    ...each,
    question: `${index + 1}. ${each.header ? `${each.header}: ` : ""}${each.question}`,
  }));
}

function requestFor({ tool_input: { questions } }: HookInput): object {
  return {
    questions: questions.map(({ question, header, multiSelect, options }) => ({
      question,
      header,
      multi_select: multiSelect,
      options: options?.map(({ label, description, preview }) => ({
        label,
        description,
        // These are mock-ups and code, which Claude Code shows in a fixed-width box.
        preview: preview && fenced(preview),
      })),
    })),
  };
}
