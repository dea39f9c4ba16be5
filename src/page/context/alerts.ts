const MARKER = /^\[!(note|tip|important|warning|caution)\](?:\s+|$)/i;

/** Reads the marker with which a quote's first paragraph makes it one of GitHub's alerts, such as `[!WARNING]`. */
export function alertIn(paragraph: string): { kind: string; titleHtml: string; rest: string } | undefined {
  const [marker, name] = MARKER.exec(paragraph) ?? [];
  if (marker === undefined || name === undefined) return undefined;
  // The style sheet writes the title, so that the check for losses sees only the marker that it stands for.
  const titleHtml = `<strong data-for="${marker.trim()}" class="callout-title"></strong>`;
  return { kind: name.toLowerCase(), titleHtml, rest: paragraph.slice(marker.length) };
}
