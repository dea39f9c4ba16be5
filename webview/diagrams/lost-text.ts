// Mermaid drops text without a warning: what follows `#` in a message, a tag such as the `<B>` of `Pair<B>`, or the
// first of two labels for one node. So each word of the source must be drawn, unless it is known to be syntax.

interface Drawn {
  /** Mermaid's name for the kind of diagram. */
  type: string;
  texts: string[];
  /** The names by which the source refers to its nodes. A node that has a label does not show its name. */
  ids: string[];
}

/** Syntax of every kind of diagram. These patterns see each line without its indent. */
const COMMON_SYNTAX = [
  /^---\n[^]*?\n---$/m,
  /%%\{[^]*?\}%%|^%%.*/gm,
  // The first word that is left names the kind of diagram.
  /^\s*[\w-]+( +(TB|TD|BT|LR|RL|showData)\b)?/,
  /(^|;)\s*(style|classDef|linkStyle|cssClass|click|direction) [^;\n]*/gm,
  /^(accTitle|accDescr)\b.*|^ *title\b|:::[\w-]+/gm,
  // Line breaks, and characters that are written as a code.
  /<br *\/?>|\\n|[#&][a-z]+;|&?#(3[2-9]|[4-9]\d|\d{3,});/gi,
];

/** Syntax by the start of Mermaid's name for the kind. */
const OWN_SYNTAX: Record<string, RegExp> = {
  flowchart:
    /(^|;)\s*(subgraph\b( +[\w-]+(?= *\[))?|end\b|class [^;\n]*)|(?<=[-=.])[ox]|\b[ox](?=[-=][-=.])|\b(shape: *[\w-]+|label:)/gm,
  sequence:
    /^((rect|autonumber)\b.*|box( +(rgba?\(.*?\)|\w+))?|note +(over|left of|right of)|(create +)?(participant|actor)|destroy|(de)?activate|loop|alt|else|opt|par|and|critical|option|break|end)(?!\w)| as |(?<=-)x|@\{.*\}/gim,
  state: /^(state|note +(left|right) of|end note|class .*|hide empty description)\b| as |<<(choice|fork|join)>>/gm,
  class: /^(class|namespace|note( for)?)\b|\bo(?=--|\.\.)|(?<=--|\.\.)o\b/gm,
  er: /[|}]o(?=--|\.\.)|(?<=--|\.\.)o[|{]|^class .*|\b(only one|(zero|one) or (one|more|many)|(optionally )?to)\b/gm,
  gantt:
    /^((dateFormat|axisFormat|tickInterval|excludes|includes|todayMarker|weekday|weekend)\b.*|section\b)|:[^:\n]*$/gm,
  pie: /:\s*[\d.]+\s*$|^showData\b/gm,
  gitGraph: /^(commit|branch|checkout|switch|merge|cherry-pick)\b|\b(id|tag|parent):|\b(type|order): *\w+/gm,
  mindmap: /^[\w-]+(?=[[({)])|::icon\(.*\)/gm,
  timeline: /^section\b/gm,
};

/** A pair of these tags formats the text between them. One that stands alone is more likely a type's parameter. */
const FORMATTING = /<(b|i|u|em|strong|small|code|sub|sup)>(.*?)<\/\1>/g;
const ENTITIES: Record<string, string> = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&quot;": '"', "&#39;": "'" };
const TAG_OR_WORD = /(?<!<)<\/?\p{L}[^<>\n]*>|[\p{L}\p{N}]+/gu;

/** The first word or tag of the source that the drawing does not show, if there is one. */
export function lostText(source: string, { type, texts, ids }: Drawn): string | undefined {
  const own = Object.entries(OWN_SYNTAX).flatMap(([name, syntax]) => (type.startsWith(name) ? [syntax] : []));
  const lines = source.replace(/\s+/g, (space) => (space.includes("\n") ? "\n" : " ")).trim();
  const labels = [...COMMON_SYNTAX, ...own].reduce((text, syntax) => text.replace(syntax, " "), lines);
  const idWords = new Set(ids.flatMap((id) => id.match(TAG_OR_WORD) ?? []));
  // Mermaid wraps a long label, also within a word.
  const shown = texts.map(withoutSpace).join("\n");
  const parts = labels.replace(FORMATTING, " $2 ").match(TAG_OR_WORD) ?? [];
  return parts.find((part) => !idWords.has(part) && !shown.includes(withoutSpace(part)));
}

/** The labels of a drawing. DOMParser is not used, because the page's content policy refuses the styles in it. */
export function textsIn(svg: string): string[] {
  return Array.from(svg.matchAll(/<text\b[^>]*>(.*?)<\/text>/gs), ([, content = ""]) =>
    content
      .replace(/<[^>]*>/g, " ")
      .replace(/&#?\w+;/g, (entity) => ENTITIES[entity] ?? entity)
      .replace(/\s+/g, " ")
      .trim(),
  );
}

function withoutSpace(text: string): string {
  return text.replace(/\s/g, "");
}
