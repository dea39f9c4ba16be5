import type { MarkdownIt, StateBlock } from "markdown-it";
import * as z from "zod";

// Agents and scripts also send text that is not Markdown. These rules keep Markdown from changing what it means.

/** The `meta` of a table's token, which markdown-it does not type. The first row is the head. */
export const tableMeta = z.object({ rows: z.array(z.array(z.string())), alignments: z.array(z.string()) });
export type Table = z.infer<typeof tableMeta>;

const DEEPEST_LEVEL = 24;
const MOST_TOKENS = 20_000;
const MOST_COLUMNS = 60;

export function useBlockRules(markdown: MarkdownIt): void {
  const { ruler } = markdown.block;
  ruler.disable(["reference", "lheading"]);
  ruler.at("table", table, { alt: ["paragraph"] });
  ruler.before("table", "too_much", skipTooMuch);
  ruler.before("table", "front_matter", frontMatter);
  ruler.before("table", "bare_diff", bareDiff, { alt: ["paragraph"] });
  ruler.before("table", "end_of_quote", endOfQuote, { alt: ["blockquote"] });
}

function lineAt(state: StateBlock, at: number): string {
  return state.src.slice((state.bMarks[at] ?? 0) + (state.tShift[at] ?? 0), state.eMarks[at]);
}

/** The check for losses finds what is skipped here, and shows it as plain text. */
function skipTooMuch(state: StateBlock, start: number, end: number): boolean {
  const isTooLong = state.tokens.length > MOST_TOKENS;
  if (!isTooLong && state.level <= DEEPEST_LEVEL) return false;
  state.line = isTooLong ? end : start + 1;
  return true;
}

/** A line with no `>` is not quoted. Looking ahead for such lines would also take quadratic time. */
function endOfQuote(_state: StateBlock, _start: number, _end: number, isProbe: boolean): boolean {
  return isProbe;
}

function pushCode(state: StateBlock, start: number, end: number, language: string): true {
  const content = state.getLines(start, end, state.blkIndent, true);
  Object.assign(state.push("code_block", "code", 0), { info: language, content, map: [start, end] });
  state.line = end;
  return true;
}

function frontMatter(state: StateBlock, start: number, end: number): boolean {
  if (start > 0 || state.level > 0 || !/^---\n[\w-]+:/.test(state.src)) return false;
  for (let at = 1; at < end; at++) if (lineAt(state, at) === "---") return pushCode(state, 0, at + 1, "yaml");
  return false;
}

function bareDiff(state: StateBlock, start: number, end: number, isProbe: boolean): boolean {
  const { diffs = [] } = state.env;
  if (diffs[start]?.kind !== "header" && diffs[start]?.kind !== "hunk") return false;
  if (isProbe) return true;
  let at = start;
  while (at < end && diffs[at]) at++;
  return pushCode(state, start, at, "diff");
}

/** Unlike GitHub's, this keeps a pipe inside a code span, and every row has exactly the cells that it was given. */
function table(state: StateBlock, start: number, end: number, isProbe: boolean): boolean {
  const isRow = (at: number) => {
    const indent = (state.sCount[at] ?? 0) - state.blkIndent;
    return at < end && indent >= 0 && indent < 4 && lineAt(state, at).includes("|");
  };
  if (!isRow(start + 1) || !/^[-|: \t]+$/.test(lineAt(state, start + 1)) || !isRow(start)) return false;
  const dashes = cellsOf(lineAt(state, start + 1));
  if (!dashes.every((cell) => /^:?-+:?$/.test(cell))) return false;
  if (isProbe) return true;

  const rows = [cellsOf(lineAt(state, start))];
  for (state.line = start + 2; isRow(state.line); state.line++) rows.push(cellsOf(lineAt(state, state.line)));
  if (rows.some((cells) => cells.length > MOST_COLUMNS)) return pushCode(state, start, state.line, "");
  const alignments = dashes.map((cell) => (cell.endsWith(":") ? (cell.startsWith(":") ? "center" : "right") : ""));
  const meta: Table = { rows, alignments };
  Object.assign(state.push("table", "table", 0), { meta, markup: "|-:", map: [start, state.line] });
  return true;
}

function cellsOf(row: string): string[] {
  const bars = [...row.matchAll(/\\.|(`+)(?!`).*?[^`]\1(?!`)|`+|\|/g)].filter(([match]) => match === "|");
  const edges = [-1, ...bars.map(({ index }) => index)];
  const cells = edges.map((edge, at) => row.slice(edge + 1, edges[at + 1]).trim());
  return cells.slice(cells[0] === "" ? 1 : 0, cells.at(-1) === "" ? -1 : undefined);
}
