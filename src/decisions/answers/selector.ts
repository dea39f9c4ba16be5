import type { Preset } from "../form";

interface Selection {
  picked: number[];
  none: boolean;
  /** The parts of the text that name no preset. */
  unread: string[];
}

/** Reads a selector such as `1,3-5`, `all`, `none` or `high` against a frozen list, which is numbered from 1. */
export function readSelector(text: string, presets: Preset[]): Selection {
  const picked = new Set<number>();
  const unread: string[] = [];
  let none = false;
  for (const term of termsOf(text, presets)) {
    const indexes = indexesOf(term, presets);
    if (term === "none") none = true;
    else if (indexes.length === 0) unread.push(term);
    else for (const index of indexes) picked.add(index);
  }
  // "none" beside a pick contradicts it, and neither reading is safe to guess.
  if (none && picked.size > 0) unread.push("none");
  return { picked: [...picked].sort((a, b) => a - b), none: none && picked.size === 0, unread };
}

/** The shortest plain selector for these picks, such as `1-3, 7`. */
export function writeSelector(picked: number[]): string {
  const numbers = picked.map((index) => index + 1).sort((a, b) => a - b);
  const starts = numbers.filter((number, at) => numbers[at - 1] !== number - 1);
  const ends = numbers.filter((number, at) => numbers[at + 1] !== number + 1);
  return starts.map((start, at) => (start === ends[at] ? `${start}` : `${start}-${ends[at]}`)).join(", ");
}

function fold(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replace(/(?<=\d) ?(?:[-–—−]|\.\.) ?(?=\d)/g, "-")
    .trim();
}

function termsOf(text: string, presets: Preset[]): string[] {
  return fold(text)
    .split(/[,;、]/)
    .map((part) => part.trim())
    .flatMap((part) => (groupMembers(part, presets).length > 0 ? [part] : part.split(" ")))
    .filter((term) => term !== "");
}

function groupMembers(name: string, presets: Preset[]): number[] {
  return presets.flatMap(({ group }, index) => (group !== undefined && fold(group) === name ? [index] : []));
}

function indexesOf(term: string, presets: Preset[]): number[] {
  if (term === "all") return [...presets.keys()];
  const range = /^#?(\d+)(?:-(\d+))?$/.exec(term);
  if (!range) return groupMembers(term, presets);
  const first = Number(range[1]);
  const last = Number(range[2] ?? first);
  return first >= 1 && last <= presets.length ? [...presets.keys()].slice(first - 1, last) : [];
}
