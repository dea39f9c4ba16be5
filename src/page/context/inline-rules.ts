import type { MarkdownIt, StateInline, Token } from "markdown-it";
import * as z from "zod";
import { linkTarget } from "./link-target";

// Stricter than Markdown's own rules, which find marks in paths, wildcards and regular expressions.

/** The `meta` of a link's or an image's token, which markdown-it does not type. */
export const linkMeta = z.object({ href: z.string(), target: z.string(), source: z.string() });

export function useInlineRules(markdown: MarkdownIt): void {
  const { ruler } = markdown.inline;
  ruler.disable(["linkify", "newline", "image", "autolink", "html_inline", "entity"]);
  ruler.at("escape", backslash);
  ruler.at("backticks", codeSpan);
  ruler.at("link", link);
  ruler.before("emphasis", "literal_marks", literalMarks);
  ruler.push("line_break", lineBreak);
  markdown.inline.ruler2.after("emphasis", "doubtful_emphasis", undoDoubtfulEmphasis);
  markdown.inline.State = class extends markdown.inline.State {
    override scanDelims(start: number) {
      return rolesOfMarks(this, start);
    }
  };
}

function matchAt(state: StateInline, pattern: RegExp, start = state.pos): RegExpExecArray | undefined {
  pattern.lastIndex = start;
  const match = pattern.exec(state.src);
  return match && pattern.lastIndex <= state.posMax ? match : undefined;
}

function keepAsText(state: StateInline, pattern: RegExp): boolean {
  const [text = ""] = matchAt(state, pattern) ?? [];
  state.pending += text;
  state.pos += text.length;
  return text !== "";
}

/** It takes the meaning from the mark after it, and is still shown: it may be part of a path. */
function backslash(state: StateInline): boolean {
  return keepAsText(state, /\\[\\`*_~[]/y);
}

function codeSpan(state: StateInline): boolean {
  const [all, markup, code] = matchAt(state, /(`+)(?!`)([^\n]*?[^`\n])\1(?!`)/y) ?? [];
  if (all === undefined || code === undefined) return keepAsText(state, /`+/y);
  const isPadded = code.startsWith(" ") && code.endsWith(" ") && code.trim() !== "";
  Object.assign(state.push("code_inline", "code", 0), { markup, content: isPadded ? code.slice(1, -1) : code });
  state.pos += all.length;
  return true;
}

const LINK =
  /(?<![\w\])])(!?)\[((?:[^[\]\n]|\[[^[\]\n]{0,99}\]){0,300})\]\((<[^<>\n]{1,500}>|(?:[^\s()]|\([^\s()]{0,99}\)){1,2000})( "[^"\n]{0,300}")?\)/y;
const ADDRESS = /^(https?:|mailto:)|^[^*?|^{}]*(\w\.\w|\/[\w([]|:\d)[^*?|^{}]*$/i;

function link(state: StateInline): boolean {
  const [all, bang, label = "", destination = "", title = ""] = matchAt(state, LINK) ?? [];
  const href = destination.replace(/^<(.*)>$/, "$1");
  if (all === undefined || !ADDRESS.test(href) || !linkTarget(href) || (!bang && label.trim() === "")) return false;
  const meta: z.infer<typeof linkMeta> = { href, target: destination + title, source: all };
  Object.assign(state.push(bang ? "image" : "link", "", 0), { content: label, markup: `${bang}[]()`, meta });
  state.pos += all.length;
  return true;
}

/** A table's cell has no other way to hold two lines. */
function lineBreak(state: StateInline): boolean {
  const [tag] = (state.env.isCell && matchAt(state, /<br ?\/?>/iy)) || [];
  if (tag === undefined) return false;
  state.push("line_break", "br", 0).content = tag;
  state.pos += tag.length;
  return true;
}

/** The marks in `__init__.py`, and in a row of stars. */
function literalMarks(state: StateInline): boolean {
  return keepAsText(state, /__+|\*{4,}/y);
}

/** These scripts put no space between words. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\u3000-\u303F\uFF00-\uFFEF`;
const BEFORE_OPENING = new RegExp(String.raw`(^|[\s("'“‘«—–*_~\p{Extended_Pictographic}\uFE0F${UNSPACED}])$`, "u");
const AFTER_CLOSING = new RegExp(String.raw`^($|[\s)"'”’»—–*_~,;:!?<${UNSPACED}]|\.(?!\w)|-\p{L})`, "u");

function rolesOfMarks(state: StateInline, start: number) {
  const length = matchAt(state, /(.)\1*/y, start)?.[0].length ?? 1;
  const before = state.src.slice(Math.max(start - 2, 0), start);
  const after = state.src.slice(start + length, start + length + 2);
  const beginsWords = length > 1 ? /^([^\s/\\,)]|\/\w)/ : /^[^\s/\\,).?+;=-]/;
  return {
    length,
    can_open: BEFORE_OPENING.test(before) && beginsWords.test(after),
    can_close: /[^\s/\\(]$/.test(before) && AFTER_CLOSING.test(after),
  };
}

/** Two stars with a third beside or between them, or with a bracket ending between them, are wildcards. */
function undoDoubtfulEmphasis({ tokens }: StateInline): boolean {
  const open: { token: Token; doubts: number; depth: number }[] = [];
  let [doubts, depth] = [0, 0];
  let afterStar = false;
  for (const token of tokens) {
    if (token.type === "text") {
      if (token.content !== "") afterStar = token.content.endsWith("*");
      for (const [mark] of token.content.matchAll(/[*()]/g)) {
        if (mark !== "*") depth += mark === "(" ? 1 : -1;
        if (mark === "*" || depth < (open.at(-1)?.depth ?? depth)) doubts++;
      }
    }
    if (token.type === "em_open") open.push({ token, doubts: afterStar ? -1 : doubts, depth });
    const opening = token.type === "em_close" ? open.pop() : undefined;
    if (!opening || opening.doubts === doubts) continue;
    for (const each of [opening.token, token]) Object.assign(each, { type: "text", nesting: 0, content: each.markup });
  }
  return true;
}
