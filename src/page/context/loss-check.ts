import { unescape } from "./html";

/**
 * Whether the HTML shows all of the source, in order, but for white space and the marks that its syntax accounts for.
 * An element that stands for text, as a tick box does for `[x]`, names that text in `data-for`.
 */
export function showsAll(html: string, source: string, marks: Set<string>): boolean {
  const shown = html
    .replace(/<summary.*?<\/summary>/gs, "")
    .replace(/<\w+ data-for="([^"]*)"[^>]*>|<[^>]*>/g, (_, text?: string) => text ?? "");
  const droppable = new Set([...marks, " ", "\t", "\n"]);
  const text = unescape(shown);
  let at = 0;
  for (let index = 0; index < source.length; index++) {
    const character = source.charAt(index);
    while (text[at] !== character && (text[at] === "\n" || text[at] === " ")) at++;
    if (text[at] === character) at++;
    else if (!droppable.has(character)) return false;
  }
  return text.slice(at).trim() === "";
}
