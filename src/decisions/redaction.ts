import { describePlace, sentComments } from "./answers/comments";
import { answersWithoutSecrets } from "./answers/secrets";
import { contextOf } from "./form";
import { isOpen, isReplied, type Decision, type FinalDecision, type RepliedDecision } from "./lifecycle";

/** A decision as it may be stored. Only the calls that are waiting when it ends get what this takes out. */
export function redacted(decision: Decision): Decision {
  if (isOpen(decision)) return decision;
  const kept = withoutFileText(decision);
  return kept.status === "answered" ? { ...kept, answers: answersWithoutSecrets(kept.form, kept.answers) } : kept;
}

/** A diff quotes the file around an edit, where keys and passwords stand. History keeps what the agent sent instead. */
function withoutFileText(decision: FinalDecision): FinalDecision {
  if (decision.form.kind !== "approval") return decision;
  const { approval } = decision.form;
  if (approval.action.type !== "edits") return decision;
  const files = approval.action.files.map(({ diff: _, ...file }) => file);
  const form = { ...decision.form, approval: { ...approval, action: { ...approval.action, files } } };
  if (!isReplied(decision)) return { ...decision, form };
  const comments = sentComments(contextOf(decision.form), decision.comments);
  const unquoted = comments.map(({ text, ...place }) => `Comment on ${describePlace(place)}:\n${text}`);
  return { ...withCommentsAsNote(decision, unquoted.join("\n\n")), form };
}

/** For when the lines that a reply's comments point to are not kept. */
export function withCommentsAsNote(decision: RepliedDecision, comments: string | undefined): RepliedDecision {
  if (!comments) return decision;
  const joined = (note: string | undefined) => [note, comments].filter(Boolean).join("\n\n");
  if (decision.status === "declined") return { ...decision, comments: [], note: joined(decision.note) };
  const answers = decision.answers.map((answer, at) => (at === 0 ? { ...answer, note: joined(answer.note) } : answer));
  return { ...decision, comments: [], answers };
}
