import type { Answer, Form, Preset, Question, QuestionForm } from "../../../decisions/form";
import { formatCount, LIMITS } from "../../../decisions/limits";
import { asCode, fenced, oneLine } from "../../../base/visible-text";

/** Something that Codex wants from a person, as one of our forms. */
export interface Prompt {
  /** The request as things stand on disk now. */
  describe(this: void): Promise<Form>;
  /** Codex's reply for an outcome. Only `answered` may ever grant or answer anything. */
  reply(outcome: Outcome): object;
  /** Whether the reply has room for the person's notes. If not, they go to Codex as a message. */
  carriesNotes?: boolean;
  /** Whether the reply stops Codex's turn, which then takes no more messages. */
  endsTurn?(outcome: Outcome): boolean;
}

/** `comments` are the person's comments on lines of the context, written out with their quotes. */
export type Outcome = { comments?: string } & (
  { status: "answered"; answers: Answer[] } | { status: "declined" | "cancelled"; note?: string }
);

/** Gets a form answered. Aborting `signal` takes it down. */
export type Responder = (form: Form, signal: AbortSignal) => Promise<Outcome>;

export function question(id: string, text: string, rest: Partial<Question> = {}): Question {
  return { id, text, presets: [], multiSelect: false, allowCustom: true, ...rest };
}

/** One question with a closed list. */
export function choiceForm(
  text: string,
  presets: Preset[],
  context: (string | false | null | undefined)[],
): QuestionForm {
  const questions = [question("decision", text, { presets, allowCustom: false })];
  return { kind: "question", questions, listed: true, context: context.filter(Boolean).join("\n\n") || undefined };
}

/** All that the person wrote besides their answer. */
export function notesOf(outcome: Outcome): string | undefined {
  const notes = outcome.status === "answered" ? outcome.answers.map(({ note }) => note) : [outcome.note];
  return [...notes, outcome.comments].filter(Boolean).join("\n\n") || undefined;
}

/** What the person wrote that the reply has no room for, as a message to Codex. */
export function messageBeside(prompt: Prompt, outcome: Outcome): string | undefined {
  const note = outcome.status === "answered" && prompt.carriesNotes ? outcome.comments : notesOf(outcome);
  return note ? `My note on your last request: ${note}` : undefined;
}

/** A code block that fits a context, and says so if it had to be cut. */
export function excerpt(text: string, language?: string): string {
  const room = LIMITS.context - 10_000;
  if (text.length <= room) return fenced(text, language);
  return `**This is cut short: ${formatCount(text.length - room)} more characters are not shown.**\n\n${fenced(text.slice(0, room), language)}`;
}

/** A Markdown list of the first few names, which counts the rest. */
export function nameList(names: string[]): string {
  const shown = names.slice(0, 12).map((name) => `- ${asCode(oneLine(name, 160))}`);
  return [...shown, ...(names.length > shown.length ? [`- and ${names.length - shown.length} more`] : [])].join("\n");
}
