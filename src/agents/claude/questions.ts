// Claude Code's built-in AskUserQuestion, as a request of ours and back.
import * as z from "zod";
import { fenced } from "../../base/visible-text";
import type { Receipt } from "../../decisions/receipt";

const optionalText = z.string().optional();
export const questionsInput = z.looseObject({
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
});
type Input = z.infer<typeof questionsInput>;
type Questions = Input["questions"];

/** What Claude Code is to do with a receipt: go on with these answers, or take this refusal. */
export function replyTo(input: Input, receipt: Receipt): { updatedInput: object } | { refusal: string } | undefined {
  if (receipt.status === "declined") {
    const note = receipt.note === undefined ? "" : ` Their note: ${receipt.note}`;
    return { refusal: `The user declined to answer. That is no consent.${note}` };
  }
  if (!receipt.answers) return undefined;
  const images = (receipt.images ?? []).map(({ path }) => ` (attached image: ${path})`).join("");
  const questions = withDistinctTexts(input.questions);
  const answers = receipt.answers.map(({ answer: given, note }, index) => {
    const picked = [given].flat().join(", ") || "None of these";
    const text = `${picked}${note === undefined ? "" : ` (note: ${note})`}${index === 0 ? images : ""}`;
    return [questions[index]?.question, text];
  });
  return { updatedInput: { ...input, questions, answers: Object.fromEntries(answers) } };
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

export function requestFor({ questions }: Input): object {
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
