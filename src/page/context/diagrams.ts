import { escape, lineRange } from "./html";

/**
 * A Mermaid fence: a place for the drawing, which `webview/diagrams/` fills, and the source folded below it.
 * The person can comment on the drawing as a whole, or on a line of the source.
 */
export function diagramHtml(info: string, sourceHtml: string, [start, end]: [number, number]): string {
  const picture = '<div class="picture" role="group" aria-label="Diagram" tabindex="0"></div>';
  const summary = '<summary>Mermaid source <span class="not-drawn"></span></summary>';
  const drawing = `<div class="drawing"${lineRange(start, end)}>${picture}</div>`;
  return `<span data-for="${escape(info)}"></span><mermaid-diagram>${drawing}<details>${summary}${sourceHtml}</details></mermaid-diagram>`;
}
