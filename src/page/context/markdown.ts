import type { Token } from "markdown-it";
import { visible } from "../../base/visible-text";
import { linesOf, readDiffs, type DiffLine } from "../../decisions/answers/diff-lines";
import { alertIn } from "./alerts";
import { tableMeta, type Table } from "./block-rules";
import { codeHtml, framed } from "./code";
import { diagramHtml } from "./diagrams";
import { escape, inGroups, lineRange, plainRows, Rendering } from "./html";
import { inlineHtml } from "./inline";
import { showsAll } from "./loss-check";
import { parseBlocks } from "./parser";

// The page can put off laying out a block, but not a part of one. About 1,000 list items, or this many table rows.
const MOST_TOKENS_IN_BLOCK = 5_000;
const MOST_TABLE_ROWS = 1_200;
/** The page draws all diagrams at once. Any beyond these are shown as code. */
const MOST_DIAGRAMS = 12;

const TASK = /^\[([ xX])\](?= )/;

/** Markdown as HTML that holds no script and loads nothing. A block that would lose anything is shown as it was sent. */
export function renderContext(context: string, rendering = new Rendering()): string {
  const lines = linesOf(context);
  const diffs = readDiffs(lines);
  const blocks = topLevelBlocks(parseBlocks(lines, diffs));
  const writer = new BlockWriter(diffs, rendering);
  const plain = (start: number, end?: number) => framed(plainRows(lines.slice(start, end), start, rendering));
  // Every line belongs to some block, so none can fall between two.
  const startOf = (index: number) => (index === 0 ? 0 : (blocks[index]?.[0]?.map?.[0] ?? lines.length));
  const parts: string[] = [];
  for (const [index, tokens] of blocks.entries()) {
    const [start, end] = [startOf(index), startOf(index + 1)];
    if (rendering.isSpent) {
      parts.push(plain(start));
      break;
    }
    rendering.marks = new Set();
    const html = tokens.length > MOST_TOKENS_IN_BLOCK ? "" : writer.write(tokens);
    parts.push(showsAll(html, lines.slice(start, end).join("\n"), rendering.marks) ? html : plain(start, end));
  }
  return visible(inGroups(parts.map((html) => `<div class="block">${html}</div>`)));
}

/** For a question or a description: code spans, emphasis and links, and no blocks. */
export function renderWords(text: string, rendering = new Rendering()): string {
  rendering.marks = new Set();
  const html = inlineHtml(text, rendering);
  return visible(showsAll(html, text, rendering.marks) ? html : escape(text));
}

function topLevelBlocks(tokens: Token[]): Token[][] {
  const blocks: Token[][] = [];
  for (const token of tokens) {
    if (token.level === 0 && token.nesting >= 0) blocks.push([]);
    blocks.at(-1)?.push(token);
  }
  return blocks;
}

class BlockWriter {
  #headingLevel = 1;
  #diagrams = 0;

  constructor(
    private readonly diffs: (DiffLine | undefined)[],
    private readonly rendering: Rendering,
  ) {}

  write(tokens: Token[]): string {
    return tokens.map((token, at) => this.#html(token, (offset) => tokens[at + offset])).join("");
  }

  #html(token: Token, neighbour: (offset: number) => Token | undefined): string {
    const { rendering } = this;
    const { type, tag, info, markup, content, nesting } = token;
    const [start = 0, end = 0] = token.map ?? [];
    rendering.allow(markup);
    if (nesting >= 0) rendering.spend(1);
    switch (type) {
      case "paragraph_open":
        // An item takes its direction from its first paragraph only if that has none of its own.
        return `<p${neighbour(-1)?.type === "list_item_open" ? "" : ' dir="auto"'}${lineRange(start, end)}>`;
      case "heading_open":
        // Headings sit below the page's own, and skip no level, so that a screen reader's outline holds.
        this.#headingLevel = Math.min(Number(tag.slice(1)) + 1, this.#headingLevel + 1, 6);
        return `<h${this.#headingLevel} dir="auto"${lineRange(start)}>`;
      case "heading_close":
        return `</h${this.#headingLevel}>`;
      case "list_item_open":
        return `<li dir="auto"${info && ` value="${Number(info)}"`}>${markerOf(token)}<div>`;
      case "list_item_close":
        return "</div></li>";
      case "blockquote_open": {
        const alert = neighbour(1)?.type === "paragraph_open" && alertIn(neighbour(2)?.content ?? "");
        return alert ? `<blockquote class="callout" data-kind="${alert.kind}">` : "<blockquote>";
      }
      case "inline": {
        if (neighbour(-2)?.type === "list_item_open") return this.#item(content);
        const opensQuote = neighbour(-2)?.type === "blockquote_open" && neighbour(-1)?.type === "paragraph_open";
        const alert = opensQuote && alertIn(content);
        return alert ? alert.titleHtml + inlineHtml(alert.rest, rendering) : inlineHtml(content, rendering);
      }
      case "table":
        return this.#table(tableMeta.parse(token.meta), start);
      case "fence":
        if (/^mermaid$/i.test(info.trim()) && this.#diagrams++ < MOST_DIAGRAMS)
          return diagramHtml(info.trim(), this.#code(token, start + 1), [start, end]);
        return captionOf(info.trim()) + this.#code(token, start + 1);
      case "code_block":
        return this.#code(token, start);
      default:
        return nesting < 0 ? `</${tag}>` : `<${tag}>`;
    }
  }

  #item(text: string): string {
    const [task = "", mark] = TASK.exec(text) ?? [];
    const state = mark === " " ? '"To do"' : '"Done" checked';
    const box = task && `<input data-for="${task}" class="task" type="checkbox" disabled aria-label=${state}>`;
    return box + inlineHtml(text.slice(task.length), this.rendering);
  }

  #code({ content, info }: Token, start: number): string {
    const language = /[\w+#]*/.exec(info.trim())?.[0].toLowerCase() ?? "";
    return codeHtml({ lines: content.replace(/\n$/, "").split("\n"), start, language }, this.diffs, this.rendering);
  }

  #table({ rows, alignments }: Table, start: number): string {
    // With too many cells it is left out, and so comes back as plain text.
    if (
      rows.length > MOST_TABLE_ROWS ||
      !this.rendering.tryReserve(rows.reduce((sum, cells) => sum + cells.length + 4, 4))
    )
      return "";
    const [head, ...body] = rows.map((cells, index) => {
      const html = cells.map((text, column) => {
        const tag = index === 0 && text !== "" ? "th" : "td";
        const alignment = alignments[column] ? ` class="${alignments[column]}"` : "";
        return `<${tag} dir="auto"${alignment}>${inlineHtml(text, this.rendering, "cell")}</${tag}>`;
      });
      return `<tr${lineRange(index === 0 ? start : start + index + 1)}>${html.join("")}</tr>`;
    });
    return `<table><thead>${head}</thead><tbody>${body.join("")}</tbody></table>`;
  }
}

/** A diff needs no label to say that it is one. */
function captionOf(info: string): string {
  return info === "diff" ? '<span data-for="diff"></span>' : info && `<div class="caption">${escape(info)}</div>`;
}

/** A number is the sender's own, and a plus may mean "added". Only the other two marks become a bullet. */
function markerOf({ info, markup }: Token): string {
  if (markup === "-" || markup === "*") return '<span class="marker bullet"></span>';
  return `<span class="marker">${info}${markup}</span>`;
}
