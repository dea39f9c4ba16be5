import type { Token } from "markdown-it";
import { anchor, codeWithLinks, withLinks } from "./auto-links";
import { escape, type Rendering } from "./html";
import { linkMeta } from "./inline-rules";
import { linkTarget } from "./link-target";
import { parseInline } from "./parser";

/** No paragraph is this long. It is a log: left out here, it comes back line by line as plain text. */
const LONGEST_TEXT = 10_000;

/** The text of one paragraph, heading or cell, as HTML. */
export function inlineHtml(text: string, rendering: Rendering, within?: "cell" | "link"): string {
  if (rendering.isSpent) return escape(text);
  if (text.length > LONGEST_TEXT) return "";
  const tokens = parseInline(text, within === "cell");
  rendering.spend(Math.max(tokens.length - 1, 0));
  return tokens.map((token) => tokenHtml(token, rendering, within === "link")).join("");
}

function tokenHtml(token: Token, rendering: Rendering, isInLink: boolean): string {
  const { type, tag, content, markup, nesting } = token;
  if (isInLink && (type === "link" || type === "image")) return escape(linkMeta.parse(token.meta).source);
  rendering.allow(markup);
  switch (type) {
    case "text":
      return isInLink ? escape(content) : withLinks(content, rendering);
    case "code_inline":
      return `<code>${isInLink ? escape(content) : codeWithLinks(content, rendering)}</code>`;
    case "line_break":
      return `<br data-for="${escape(content)}">`;
    case "link":
      return linkHtml(token, rendering);
    case "image":
      return imageHtml(token, rendering);
    default:
      return nesting > 0 ? `<${tag}>` : `</${tag}>`;
  }
}

/** The address shows on hovering. Where nothing hovers or it cannot be followed, it stands beside the words. */
function linkHtml({ content, meta }: Token, rendering: Rendering): string {
  const { href, target } = linkMeta.parse(meta);
  const words = inlineHtml(content, rendering, "link");
  const isFollowed = rendering.options.linksFiles || linkTarget(href)?.kind === "web";
  const isOnlyAddress = target === href || target === `<${href}>`;
  const address = `<span class="address${isFollowed && isOnlyAddress ? " on-hover" : ""}">${escape(target)}</span>`;
  return (isFollowed ? anchor(href, words) : words) + address;
}

function imageHtml({ content, meta }: Token, rendering: Rendering): string {
  const { href, target, source } = linkMeta.parse(meta);
  const { pictures } = rendering.options;
  const data = pictures?.get(href);
  if (data === undefined) return escape(source);
  // Named a thousand times, one image would fill the memory.
  pictures?.delete(href);
  const caption = `<span class="hint">${escape(content)}<span class="address">${withLinks(target, rendering)}</span></span>`;
  return `<img src="${data}" alt="${escape(content || href)}">${caption}`;
}
