import { readSelector, writeSelector } from "../../src/decisions/answers/selector";
import { shownPresets, type Entry, type Question } from "../../src/decisions/form";

/** An entry, with the selector as it is being typed. */
export type EditedEntry = Entry & { selector?: string };

export function pick(question: Question, entry: EditedEntry, index: number): EditedEntry {
  const { text, selector = "" } = entry;
  if (!question.multiSelect) return { text, picked: [index] };
  const others = entry.picked.filter((each) => each !== index);
  const picked = others.length < entry.picked.length ? others : [...others, index];
  // The selector follows the ticks. What it could not read stays, because the person meant something by it.
  const unread = readSelector(selector, question.presets).unread.filter((term) => term !== "none");
  if (unread.length === 0) return { text, picked };
  return { text, picked, selector: [writeSelector(picked), ...unread].filter(Boolean).join(", ") };
}

export function selectorProblem(question: Question, { selector = "" }: EditedEntry): string | undefined {
  const { unread } = readSelector(selector, question.presets);
  if (unread.length === 0) return undefined;
  const named = unread.map((term) => `“${term}”`).join(", ");
  return `Cannot read ${named}. Use numbers from 1 to ${question.presets.length}, ranges, group names, all or none.`;
}

/** The presets' indexes by their numbers, from 1. A multiple choice keeps the caller's numbers, which its context may cite. */
export function numbering(question: Question): number[] {
  return question.multiSelect ? [...question.presets.keys()] : shownPresets(question).map(({ index }) => index);
}
