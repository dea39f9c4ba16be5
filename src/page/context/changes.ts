import { diffArrays, diffWordsWithSpace } from "diff";
import { plural, visible } from "../../base/visible-text";
import { describePlace, placeOf } from "../../decisions/answers/comments";
import { linesOf, readDiffs } from "../../decisions/answers/diff-lines";
import type { Comment } from "../../decisions/form";
import type { ShownChanges } from "../../protocol/page-content";
import { escape, inGroups, lineRange } from "./html";

interface Row {
  kind: "same" | "added" | "removed";
  html: string;
  /** The lines that it holds of the earlier text and of the new one, from 0 and up to but not including. */
  before?: [number, number];
  after?: [number, number];
}

// Comparing can take quadratic time. Only a huge text is timed, so that a busy machine shows a plan like any other.
const ALWAYS_COMPARED_LINES = 1_000;
const ALLOWED_MS = 40;
const MOST_CHARACTERS_BY_WORD = 40_000;
const MOST_WORD_EDITS = 200;
const MOST_ROWS = 5_000;
const LINES_AROUND = 2;

/** What changed since the earlier context, with the comments that were made on that one. */
export function renderChanges(earlier: { context: string; comments: Comment[] }, context: string): ShownChanges {
  const [oldLines, newLines] = [linesOf(earlier.context), linesOf(context)];
  const rows = rowsOf(oldLines, newLines);
  const notes = notesOn(rows, oldLines, earlier.comments);
  const isMarked = (row: Row | undefined) => row !== undefined && (row.kind !== "same" || notes.has(row));

  const runs: { isFolded: boolean; rows: Row[] }[] = [];
  rows.forEach((row, at) => {
    const isFolded = !rows.slice(Math.max(at - LINES_AROUND, 0), at + LINES_AROUND + 1).some(isMarked);
    if (runs.at(-1)?.isFolded !== isFolded) runs.push({ isFolded, rows: [] });
    runs.at(-1)?.rows.push(row);
  });
  const html = runs.map((run) => {
    const body = inGroups(run.rows.map((row) => rowHtml(row) + (notes.get(row) ?? "")));
    const count = (run.rows.at(-1)?.after?.[1] ?? 0) - (run.rows[0]?.after?.[0] ?? 0);
    if (!run.isFolded || count < 3) return body;
    return `<details class="unchanged"><summary>${plural(count, "unchanged line")}</summary>${body}</details>`;
  });
  const nothing = rows.every(({ kind }) => kind === "same") ? '<p class="hint">The text has not changed.</p>' : "";
  return {
    html: visible(`${nothing}<div class="code numbered changes">${html.join("")}</div>`),
    changed: rows.flatMap(({ kind, after }) => (kind === "added" && after ? [after[0] + 1] : [])),
  };
}

function rowsOf(oldLines: string[], newLines: string[]): Row[] {
  const timeout = oldLines.length + newLines.length > ALWAYS_COMPARED_LINES ? ALLOWED_MS : Infinity;
  // Texts that take too long to compare have little in common, and are shown one after the other.
  const parts = diffArrays(oldLines, newLines, { timeout }) ?? [
    { value: oldLines, removed: true, added: false },
    { value: newLines, removed: false, added: true },
  ];
  const linesInRow = Math.ceil(parts.reduce((sum, { value }) => sum + value.length, 0) / MOST_ROWS);
  const rows: Row[] = [];
  let [before, after, comparedByWord] = [0, 0, 0];
  let replaced: { row: Row; text: string }[] = [];
  for (const { value, added, removed } of parts) {
    if (!added) replaced = [];
    for (let at = 0; at < value.length; at += linesInRow) {
      const lines = value.slice(at, at + linesInRow);
      const text = lines.join("\n");
      const row: Row = { kind: added ? "added" : removed ? "removed" : "same", html: escape(text) };
      if (!added) row.before = [before, (before += lines.length)];
      if (!removed) row.after = [after, (after += lines.length)];
      if (removed) replaced.push({ row, text });
      const old = added ? replaced[0] : undefined;
      if (old) comparedByWord += old.text.length + text.length;
      const marked = old && comparedByWord <= MOST_CHARACTERS_BY_WORD && markWords(old.text, text);
      if (old && marked) {
        [old.row.html, row.html] = marked;
        replaced.shift();
      }
      rows.push(row);
    }
  }
  return rows;
}

/** Both lines with their differing words marked, if they are alike enough for that to help. */
function markWords(old: string, current: string): [string, string] | undefined {
  const parts = diffWordsWithSpace(old, current, { maxEditLength: MOST_WORD_EDITS }) ?? [];
  const shared = parts.reduce((sum, { added, removed, value }) => sum + (added || removed ? 0 : value.length), 0);
  if (shared <= Math.min(old.length, current.length) / 2) return undefined;
  const side = (own: "added" | "removed", other: "added" | "removed", tag: string) =>
    parts
      .filter((part) => !part[other])
      .map((part) => (part[own] ? `<${tag}>${escape(part.value)}</${tag}>` : escape(part.value)))
      .join("");
  return [side("removed", "added", "del"), side("added", "removed", "ins")];
}

/** Each earlier comment stands below what has become of its lines. */
function notesOn(rows: Row[], oldLines: string[], comments: Comment[]): Map<Row | undefined, string> {
  const diffs = readDiffs(oldLines);
  const notes = new Map<Row | undefined, string>();
  for (const { from, to, text } of comments.filter((comment) => comment.text.trim() !== "")) {
    const [first = 0, last = 0] = [from, to].map((line) => rows.findIndex(({ before }) => before && line <= before[1]));
    let end = last;
    // Lines that were replaced are followed to the end of what replaces them.
    if (rows[last]?.kind === "removed") while (rows[end + 1] && rows[end + 1]?.kind !== "same") end++;
    const fate = rows.slice(first, last + 1).some(({ kind }) => kind !== "same") ? "changed" : "not changed";
    const heading = `Your comment on ${describePlace(placeOf(diffs, from, to))} · ${fate}`;
    const note = `<div class="comment past"><div class="hint">${escape(heading)}</div><p dir="auto">${escape(text)}</p></div>`;
    notes.set(rows.at(end), (notes.get(rows.at(end)) ?? "") + note);
  }
  return notes;
}

function rowHtml({ kind, html, after }: Row): string {
  const place = after ? `${lineRange(...after)} data-number="${after[0] + 1}"` : "";
  return `<div class="line ${kind}"${place}><span class="sign">${{ added: "+", removed: "−", same: " " }[kind]}</span>${html}\n</div>`;
}
