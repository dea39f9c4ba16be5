import { escape, type Rendering } from "./html";
import { linkTarget } from "./link-target";

const WEB_ADDRESS = /(https?:\/\/[^\s<>"`，。、；（）「」“”]+)/i;
const WORD = /([^\s<>"'`,;=|，。、；：（）「」“”‘’]+)/;
const PATH_AND_LINE = /^((?:\/?[a-z]:[\\/])?[^:#]*[\p{L}\p{M}\p{N}_])((?::|#L)\d+(?::\d+)?(?:-L?\d+)?)?/iu;
const LONGEST_PATH = 400;

export function anchor(href: string, html: string): string {
  return `<a href="#" data-href="${escape(href)}" title="${escape(href)}">${html}</a>`;
}

/** The text as HTML, in which web addresses and paths are links. */
export function withLinks(text: string, rendering: Rendering): string {
  const link = (word: string, href: string | undefined) => {
    if (href === undefined || !rendering.tryReserve(1)) return escape(word);
    const at = word.indexOf(href);
    return escape(word.slice(0, at)) + anchor(href, escape(href)) + escape(word.slice(at + href.length));
  };
  const withPaths = (part: string) => {
    if (!rendering.options.linksFiles || !/[/\\]|:\d|#L/.test(part)) return escape(part);
    const words = part.split(WORD);
    return words.map((word, at) => link(word, at % 2 ? pathIn(word) : undefined)).join("");
  };
  const parts = text.split(WEB_ADDRESS);
  return parts.map((part, at) => (at % 2 ? link(part, addressIn(part)) : withPaths(part))).join("");
}

/** Only a code span shows where a path with spaces in it begins. */
export function codeWithLinks(code: string, rendering: Rendering): string {
  const isOnePath = rendering.options.linksFiles && /:\d+$/.test(code) && pathIn(code) === code;
  return isOnePath ? anchor(code, escape(code)) : withLinks(code, rendering);
}

/** Leaves out the punctuation of the sentence around the address. */
function addressIn(word: string): string {
  let unopened = word.split(/[)\]]/).length - word.split(/[([]/).length;
  let end = word.length;
  while (".,:;!?'*".includes(word.charAt(end - 1)) || (")]".includes(word.charAt(end - 1)) && unopened-- > 0)) end--;
  return word.slice(0, end);
}

function pathIn(word: string): string | undefined {
  if (word.length > LONGEST_PATH || !/[/\\]|:\d|#L/.test(word) || /[*{}]|:\/\/(?!\/)/.test(word)) return undefined;
  const [, found = "", line = ""] = PATH_AND_LINE.exec(word.replace(/^[([]*(file:\/\/|(?=\/?[a-z]:[\\/]))/i, "")) ?? [];
  const path = withoutOpenBrackets(found);
  const hasExtension = /\.[a-z]\w{0,9}$/i.test(path);
  const hasFolder = /\/|^[a-z]:\\/i.test(path);
  const isKnownName = /^(\.\w+|[A-Z]\w*file|LICENSE|README|CODEOWNERS)$/.test(path.split(/[\\/]/).at(-1) ?? "");
  const isPath = line
    ? hasExtension || isKnownName || (/[\\/]/.test(path) && /\p{L}/u.test(path))
    : hasFolder && (hasExtension || isKnownName);
  return isPath && linkTarget(path + line) ? path + line : undefined;
}

/** The brackets of `app/(shop)/[id].tsx` close within the path. One that does not belongs to the sentence. */
function withoutOpenBrackets(path: string): string {
  const open: number[] = [];
  for (const { 0: bracket, index } of path.matchAll(/[()[\]]/g)) {
    if ("([".includes(bracket)) open.push(index);
    else open.pop();
  }
  return path.slice((open.at(-1) ?? -1) + 1);
}
