import { oneLine } from "../base/visible-text";
import type { Approval } from "../decisions/approvals/approval";
import { withoutArgument } from "./arguments";

const LONGEST_REASON = 300;

/**
 * Gives an approval its reason: the last sentence of what the agent said before it asked. If it said nothing, the
 * argument named `fallback` serves, in which it describes its own call.
 */
export function withReason(approval: Approval, said: string | undefined, fallback?: string): Approval {
  const sentence = lastSentence(said ?? "");
  if (sentence) return { ...approval, reason: oneLine(sentence, LONGEST_REASON) };
  const own = approval.arguments.find(({ name, value }) => name === fallback && value.length <= LONGEST_REASON);
  if (!own) return approval;
  const reason = oneLine(own.value, LONGEST_REASON) || undefined;
  return { ...approval, reason, arguments: withoutArgument(approval.arguments, own.name) };
}

function lastSentence(text: string): string | undefined {
  const sentences = new Intl.Segmenter("en", { granularity: "sentence" }).segment(text.slice(-10 * LONGEST_REASON));
  return Array.from(sentences, ({ segment }) => segment.trim()).findLast((each) => /\p{L}/u.test(each));
}
