import MarkdownIt from "markdown-it";
import { visible } from "../../base/visible-text";
import { keepPlainText } from "./markdown-rules";
import { linkTarget } from "./link-target";

const markdown = new MarkdownIt({ html: false, linkify: true, breaks: true }).use(keepPlainText);
const { escapeHtml } = markdown.utils;
const { rules } = markdown.renderer;

// Without this, a file name such as README.md becomes a web address.
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
markdown.validateLink = (href) => linkTarget(href) !== undefined;

const FILE_AND_LINE = /(?<![\w./@:-])([\w./@-]{1,300}\.[a-z]\w{0,9}:\d+(?::\d+)?(?:-\d+)?)/i;
const TASK = /^\[([ xX])\] /;

interface Place {
  linkDepth: number;
}

/** Markdown as HTML that holds no script, loads nothing, and hides nothing. */
export function renderContext(context: string): string {
  const place: Place = { linkDepth: 0 };
  const tokens = markdown.parse(context, {});
  // After rendering, because an entity such as &#x202E; turns into its character only then.
  return visible(markdown.renderer.render(tokens, markdown.options, { place }));
}

function placeIn(env: unknown): Place {
  return Object(env).place;
}

function anchor(href: string): string {
  return `<a href="#" data-href="${escapeHtml(href)}" title="${escapeHtml(href)}">`;
}

function withFileLinks(text: string, { linkDepth }: Place): string {
  if (linkDepth > 0) return escapeHtml(text);
  const parts = text.split(FILE_AND_LINE);
  return parts.map((part, at) => (at % 2 ? `${anchor(part)}${escapeHtml(part)}</a>` : escapeHtml(part))).join("");
}

rules.link_open = (tokens, at, _, env) => {
  placeIn(env).linkDepth++;
  return anchor(String(tokens[at]?.attrGet("href") ?? ""));
};
rules.link_close = (_tokens, _at, _, env) => {
  placeIn(env).linkDepth--;
  return "</a>";
};
rules.text = (tokens, at, _, env) => withFileLinks(tokens[at]?.content ?? "", placeIn(env));
rules.code_inline = (tokens, at, _, env) => `<code>${withFileLinks(tokens[at]?.content ?? "", placeIn(env))}</code>`;
rules.image = (tokens, at) => escapeHtml(`![${tokens[at]?.content}](${tokens[at]?.attrGet("src")})`);

rules.fence = rules.code_block = (tokens, at) => {
  const { content = "", info = "" } = tokens[at] ?? {};
  return `<pre><code>${/^\s*(diff|patch)\b/i.test(info) ? diffLines(content) : escapeHtml(content)}</code></pre>\n`;
};

function diffLines(diff: string): string {
  const lines = diff.replace(/\n$/, "").split("\n");
  return lines.map((line, at) => `<span class="line ${kindOf(line, lines, at)}">${escapeHtml(line)}\n</span>`).join("");
}

function kindOf(line: string, lines: string[], at: number): string {
  const isFileHeader =
    (line.startsWith("--- ") && lines[at + 1]?.startsWith("+++ ")) ||
    (line.startsWith("+++ ") && lines[at - 1]?.startsWith("--- "));
  if (isFileHeader || /^(@@|diff |index )/.test(line)) return "meta";
  if (line.startsWith("+")) return "added";
  return line.startsWith("-") ? "removed" : "";
}

markdown.core.ruler.push("page", ({ tokens, Token }) => {
  let headingLevel = 1;
  tokens.forEach((token, at) => {
    // The page's policy forbids style attributes.
    const alignment = String(token.attrGet("style") ?? "").replace("text-align:", "");
    if (alignment) token.attrs = [["class", alignment]];

    // Headings sit below the page's own, and skip no level, so that a screen reader's outline holds.
    if (token.type === "heading_open") headingLevel = Math.min(Number(token.tag.slice(1)) + 1, headingLevel + 1, 6);
    if (token.type.startsWith("heading_")) token.tag = `h${headingLevel}`;

    const first = token.children?.[0];
    const item = tokens[at - 2];
    const mark = item?.type === "list_item_open" && first?.type === "text" && TASK.exec(first.content)?.[1];
    if (!mark) return;
    const box = new Token("html_inline", "", 0);
    box.content = `<input type="checkbox" disabled aria-label=${mark === " " ? '"To do"' : '"Done" checked'}>`;
    first.content = first.content.replace(TASK, "");
    token.children?.unshift(box);
    item.attrSet("class", "task");
  });
});
