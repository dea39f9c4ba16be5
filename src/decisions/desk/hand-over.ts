import { readAnswers } from "../answers/answer-rules";
import { draftFrom } from "../answers/replies";
import type { Form, QuestionForm } from "../form";
import { isOpen, isReplied, type Decision, type RepliedDecision } from "../lifecycle";
import type { Item } from "./desk";

/** The newest reply that nobody collected, to what the person would take for the same question. */
export function earlierReply(items: Pick<Item, "decision">[], decision: Decision): RepliedDecision | undefined {
  const { form, caller } = decision;
  if (!isOpen(decision) || form.kind !== "question" || decision.fromHook) return undefined;
  return items
    .map((item) => item.decision)
    .filter(isReplied)
    .filter((earlier) => earlier.caller.folder === caller.folder && looksAlike(earlier.form, form))
    .sort((a, b) => b.endedAt - a.endedAt)[0];
}

/** A reply in the person's own words cannot go to a caller that takes only presets. */
export function fitsForm(earlier: RepliedDecision, form: Form): boolean {
  return earlier.status === "declined" || readAnswers(form, draftFrom(form, earlier).entries).problems.length === 0;
}

function looksAlike(a: Form, b: QuestionForm): boolean {
  if (a.kind !== "question") return false;
  const looks = ({ questions }: QuestionForm) =>
    JSON.stringify(
      questions.map(({ id, header, text, multiSelect, confirmText, presets }) => [
        [id, header, text, multiSelect, confirmText],
        presets.map(({ label, value, description, group, preview }) => [label, value, description, group, preview]),
      ]),
    );
  return a.questions[0]?.text === b.questions[0]?.text && a.context === b.context && looks(a) === looks(b);
}
