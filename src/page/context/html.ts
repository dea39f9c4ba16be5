/** Gives the HTML of each line, or nothing if it leaves them plain. */
export type Highlight = (lines: string[], language: string) => string[] | undefined;

export interface RenderOptions {
  linksFiles?: boolean;
  highlight?: Highlight;
  /** Data addresses, by the path that the text gives. */
  pictures?: Map<string, string>;
}

/** What the texts of one rendering share. */
export class Rendering {
  /** The marks that Markdown's syntax accounts for in the block that is being written. */
  marks = new Set<string>();
  /** A page with more elements than this would be slow to lay out. Past it, text is shown plain. */
  #elementsLeft = 18_000;

  constructor(readonly options: RenderOptions = {}) {}

  get isSpent(): boolean {
    return this.#elementsLeft <= 0;
  }

  /** Takes that many elements, if so many are left. */
  tryReserve(elements: number): boolean {
    if (elements > this.#elementsLeft) return false;
    this.#elementsLeft -= elements;
    return true;
  }

  spend(elements: number): void {
    this.#elementsLeft -= elements;
  }

  allow(marks: string): void {
    for (const mark of marks) this.marks.add(mark);
  }
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
const CHARACTERS = Object.fromEntries(Object.entries(ENTITIES).map(([character, entity]) => [entity, character]));
const ROWS_IN_GROUP = 60;

export function escape(text: string): string {
  return text.replace(/[&<>"]/g, (character) => ENTITIES[character] ?? "");
}

export function unescape(html: string): string {
  return html.replace(/&(?:amp|lt|gt|quot);/g, (entity) => CHARACTERS[entity] ?? "");
}

/** Marks an element as the lines from `start` up to `end`, counted from 0, on which the person can comment. */
export function lineRange(start: number, end = start + 1): string {
  return ` data-from="${start + 1}"${end > start + 1 ? ` data-to="${end}"` : ""}`;
}

/** The page lays out only the groups that are in view. */
export function inGroups(rows: string[], write: (group: string[], offset: number) => string = joined): string {
  let html = "";
  for (let at = 0; at < rows.length; at += ROWS_IN_GROUP) {
    html += `<div class="rows">${write(rows.slice(at, at + ROWS_IN_GROUP), at)}</div>`;
  }
  return html;
}

function joined(rows: string[]): string {
  return rows.join("");
}

/** Lines exactly as they are. Where a row for each would be too many, a group of them shares one. */
export function plainRows(lines: string[], start: number, rendering: Rendering): string {
  const row = (text: string, at: number, count: number) =>
    `<div class="line"${lineRange(start + at, start + at + count)}>${escape(text)}\n</div>`;
  if (rendering.tryReserve(lines.length * 2)) return inGroups(lines.map((line, at) => row(line, at, 1)));
  return inGroups(lines, (group, at) => row(group.join("\n"), at, group.length));
}
