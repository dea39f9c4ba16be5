import type { Comment } from "../form";
import { formatCount, isLongerThan, LIMITS } from "../limits";
import type { SentComment } from "../receipt-schema";

/** Why these comments cannot be sent, if they cannot. */
export function commentsProblem(context: string | undefined, comments: Comment[]): string | undefined {
  const lines = context === undefined ? 0 : linesOf(context).length;
  if (comments.some(({ from, to }) => from < 1 || to < from || to > lines)) return "A comment is on no line.";
  if (comments.length > LIMITS.comments) return `There can be at most ${LIMITS.comments} comments.`;
  if (!isLongerThan(comments.map(({ text }) => text).join(""), LIMITS.typedText)) return undefined;
  return `The comments are longer than ${formatCount(LIMITS.typedText)} characters in all.`;
}

/** The comments as their caller gets them. The quotes come from the context as it was sent, never from a page. */
export function sentComments(context: string | undefined, comments: Comment[]): SentComment[] {
  const lines = linesOf(context ?? "");
  return comments
    .toSorted((a, b) => a.from - b.from)
    .map(({ from, to, text }) => ({ line: from, end_line: to, quote: lines.slice(from - 1, to).join("\n"), text }));
}

/** For a reply that is only text. */
export function commentsAsText(comments: SentComment[] = []): string | undefined {
  const written = comments.map(({ file, line, end_line: last, quote, text }) => {
    const place = last === line ? `line ${line}` : `lines ${line}-${last}`;
    return `Comment on ${place}${file === undefined ? "" : ` of ${file}`}:\n${quote.replace(/^/gm, "> ")}\n${text}`;
  });
  return written.join("\n\n") || undefined;
}

function linesOf(context: string): string[] {
  return context.split(/\r\n?|\n/);
}
