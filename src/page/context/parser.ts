import MarkdownIt, { type Token } from "markdown-it";
import type { DiffLine } from "../../decisions/answers/diff-lines";
import { useBlockRules } from "./block-rules";
import { useInlineRules } from "./inline-rules";

declare module "markdown-it" {
  /** What our rules are told about the text that they parse. */
  interface Env {
    diffs?: (DiffLine | undefined)[];
    isCell?: boolean;
  }
}

const markdown = new MarkdownIt({ html: false }).use(useBlockRules).use(useInlineRules);

/** The text of each block is left unparsed, so that no time goes into what will be shown plain. */
export function parseBlocks(lines: string[], diffs: (DiffLine | undefined)[]): Token[] {
  const tokens: Token[] = [];
  markdown.block.parse(lines.join("\n"), markdown, { diffs }, tokens);
  return tokens;
}

export function parseInline(text: string, isCell: boolean): Token[] {
  const tokens: Token[] = [];
  markdown.inline.parse(text, markdown, { isCell }, tokens);
  return tokens;
}
