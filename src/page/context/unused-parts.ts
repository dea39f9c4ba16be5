// The build puts this in place of markdown-it's table of entities and its link finder. Our rules use neither, and they
// are most of its size.

export class LinkifyIt {}

export function decodeHTMLStrict(text: string): string {
  return text;
}
