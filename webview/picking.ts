import { shownPresets, type Entry, type Question } from "../src/decisions/form";

export function pick(question: Question, entry: Entry, index: number): Entry {
  if (!question.multiSelect) return { text: entry.text, picked: [index] };
  const others = entry.picked.filter((each) => each !== index);
  return { text: entry.text, picked: others.length < entry.picked.length ? others : [...others, index] };
}

/** The presets' indexes by their numbers, from 1. A multiple choice keeps the caller's numbers, which its context may cite. */
export function numbering(question: Question): number[] {
  return question.multiSelect ? [...question.presets.keys()] : shownPresets(question).map(({ index }) => index);
}
