import type { MarkdownIt, StateBlock, StateInline } from "markdown-it";

/** Agents and scripts also send text that is not Markdown, and Markdown would change what it means. */
export function keepPlainText(markdown: MarkdownIt): void {
  markdown.block.ruler.before("table", "bare_diff", bareDiff, { alt: ["paragraph"] });
  markdown.inline.ruler.before("emphasis", "wildcards", wildcards);
}

const DIFF_START = /^(diff --git |--- \S.*\n\+\+\+ \S|@@ -\d+(,\d+)? \+\d+(,\d+)? @@)/;
const DIFF_LINE =
  /^([-+ \\]|@@ |diff |index |(new|deleted) file |(old|new) mode |(dis)?similarity |rename |copy |Binary files )/;

/** A diff with no fence around it. */
function bareDiff(state: StateBlock, start: number, end: number, isProbe: boolean): boolean {
  const line = (at: number) => state.src.slice(state.bMarks[at], state.eMarks[at]);
  if (!DIFF_START.test(`${line(start)}\n${line(start + 1)}`)) return false;
  if (isProbe) return true;
  // An unchanged empty line has often lost its leading space on the way, but a list after one is no part of the diff.
  const goesOn = (at: number) =>
    line(at) === "" || (DIFF_LINE.test(line(at)) && !(line(at - 1) === "" && /^- \S/.test(line(at))));
  state.line = start + 1;
  for (let at = state.line; at < end && goesOn(at); at++) if (line(at) !== "") state.line = at + 1;
  Object.assign(state.push("fence", "code", 0), { info: "diff", content: state.getLines(start, state.line, 0, true) });
  return true;
}

/** The marks in `build/*.o`, `a*b*c` and `__init__.py`. */
const LITERAL_MARKS = /(?<=[\\/])\*+|\*+(?=\/\*|\.\w)|(?<=\w)\*+(?=\w)|__+/y;

function wildcards(state: StateInline, isProbe: boolean): boolean {
  LITERAL_MARKS.lastIndex = state.pos;
  const [marks] = LITERAL_MARKS.exec(state.src) ?? [];
  if (marks === undefined) return false;
  if (!isProbe) state.pending += marks;
  state.pos += marks.length;
  return true;
}
