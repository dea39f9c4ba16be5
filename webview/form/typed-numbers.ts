import { readSelector } from "../../src/decisions/answers/selector";
import type { Question } from "../../src/decisions/form";
import { numbering, pick, type EditedEntry } from "./picking";

/** Keys this close together are read as one text. */
const SAME_TEXT_MS = 1_000;
/** These join two numbers, however long the person takes over them. */
export const JOINER = /^[-–,、]$/;

/** What the person is typing outside the text fields, such as `12` or `1,3-5`. */
export interface TypedNumbers {
  text: string;
  at: number;
  questionId: string;
  /** The preset that gets the focus. */
  preset: number | undefined;
  /** The entry before the first key, and with the whole text. */
  before: EditedEntry;
  entry: EditedEntry;
}

/** Each key takes effect at once. The text so far is read anew, and its picks replace those that its start made. */
export function typeCharacter(
  question: Question,
  entry: EditedEntry,
  character: string,
  at: number,
  last?: TypedNumbers,
): TypedNumbers | undefined {
  const isUntouched =
    last?.questionId === question.id &&
    last.entry.text === entry.text &&
    last.entry.picked.join() === entry.picked.join();
  const goesOn = isUntouched && (at - last.at < SAME_TEXT_MS || JOINER.test(character) || /[-–]$/.test(last.text));
  if (!goesOn && !/\d/.test(character)) return undefined;

  // A short list has no number of two digits. There a second digit corrects a single choice, or ticks one more box.
  const startsAnew = !goesOn || (question.presets.length < 10 && /^\d\d$/.test(last.text + character));
  const [text, before] = startsAnew ? [character, entry] : [last.text + character, last.before];
  const presets = presetsNamedBy(text, question);
  // One number by itself toggles its box. A list or a range only ticks.
  const toPick = presets.length === 1 ? presets : presets.filter((preset) => !before.picked.includes(preset));
  const picked = toPick.reduce((each, preset) => pick(question, each, preset), before);
  const preset = presets.at(-1) ?? (startsAnew ? undefined : last.preset);
  return { text, at, questionId: question.id, preset, before, entry: picked };
}

/** Whether a key such as Space belongs to the text, and not to the box on which the text has put the focus. */
export function isMidText(last: TypedNumbers | undefined, { target }: KeyboardEvent): boolean {
  if (!last || performance.now() - last.at >= SAME_TEXT_MS || !(target instanceof HTMLElement)) return false;
  const questionId = target.closest<HTMLElement>("[data-question]")?.dataset.id;
  return questionId === last.questionId && target.dataset.preset === String(last.preset);
}

/** None, unless all of the text can be read and the question takes that many. */
function presetsNamedBy(text: string, question: Question): number[] {
  const { picked, unread } = readSelector(text.replace(/\D+$/, ""), question.presets);
  if (unread.length > 0 || (picked.length > 1 && !question.multiSelect)) return [];
  const numbers = numbering(question);
  return picked.flatMap((position) => numbers[position] ?? []);
}
