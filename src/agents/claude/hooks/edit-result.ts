// What Claude Code's Write and Edit leave in a file. None of this is documented. It was found by trial, and
// test/agents/hooks/edits.test.ts holds it against the real program.

const BYTE_ORDER_MARK = "\uFEFF";

export interface Replacement {
  from: string;
  to: string;
  isEverywhere: boolean;
}

export function afterWrite(before: string, content: string): string {
  const keepsMark = before.startsWith(BYTE_ORDER_MARK) && content !== "" && !content.startsWith(BYTE_ORDER_MARK);
  return keepsMark ? BYTE_ORDER_MARK + content : content;
}

/** Nothing if the text is not there as it was sent. Claude Code then tries other quotes, and we do not guess. */
export function afterEdit(before: string, replacement: Replacement): string | undefined {
  const replaced = replacedIn(withLf(before), replacement);
  if (replaced === undefined) return undefined;
  return afterWrite(before, before.includes("\r\n") ? withLf(replaced).replaceAll("\n", "\r\n") : replaced);
}

function replacedIn(text: string, { from, to, isEverywhere }: Replacement): string | undefined {
  if (from === "") return text.trim() === "" ? to : undefined;
  const matches = text.split(from).length - 1;
  if (matches === 0 || (matches > 1 && !isEverywhere)) return undefined;
  // Deleting a text also deletes the line break after it. If one match has a break, the matches with none stay.
  const takesBreak = to === "" && !from.endsWith("\n") && text.includes(`${from}\n`);
  return text.split(takesBreak ? `${from}\n` : from).join(to);
}

/** In such a file, Claude Code picks each line end near an edit by a comparison of its own, which we cannot foretell. */
export function mixesLineEnds(text: string): boolean {
  return text.includes("\r\n") && /(?<!\r)\n/.test(text);
}

export function withLf(text: string): string {
  return text.replaceAll("\r\n", "\n");
}
