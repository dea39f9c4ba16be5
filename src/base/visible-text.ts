// Joiners and variation selectors are left alone only where they shape emoji or scripts that need them.
const SHAPING = String.raw`(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}])[\uFE0E\uFE0F]?\u200D(?=\p{Extended_Pictographic})|(?<=\p{Emoji})[\uFE0E\uFE0F]|(?<=[\u0600-\u0DFF])[\u200C\u200D]`;
const HIDDEN = String.raw`[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\uFFF9-\uFFFB]`;
// Built on first use: its Unicode classes take milliseconds to compile.
let pattern: RegExp | undefined;

/** Spells out invisible and direction-changing characters, so that what is read is what was sent. */
export function visible(text: string): string {
  pattern ??= new RegExp(String.raw`(\r?\n|\t|${SHAPING})|${HIDDEN}`, "gu");
  return text.replace(pattern, (match, kept: string | undefined) => {
    return kept ?? `‹U+${match.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}›`;
  });
}

/** Also spells out the CR of a CRLF, for a command or code in which it counts as a character. */
export function visibleExactly(text: string): string {
  return text.split("\n").map(visible).join("\n");
}

/** Text that is cut always ends in an ellipsis. */
export function oneLine(text: string, maxLength: number): string {
  // Spaces are folded before the cut, or a run of them could push the rest out unmarked.
  const folded = text.replace(/(?:[ \t]|\r?\n)+/g, " ");
  const start = folded.slice(0, maxLength * 4);
  const characters = Array.from(visible(start).replace(/\s+/g, " ").trim());
  const isCut = characters.length > maxLength || start !== folded;
  return isCut ? `${characters.slice(0, maxLength - 1).join("")}…` : characters.join("");
}

/** A Markdown code block that no content can break out of. */
export function fenced(text: string, language = ""): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `${fence}${language}\n${text.replace(/\n$/, "")}\n${fence}`;
}

/** Text that Markdown shows as it is: one line as a code span, and more as a block. */
export function asCode(text: string): string {
  if (/[\r\n]|^\s|\s$|^$/.test(text)) return `\n${fenced(text)}\n`;
  const [fence] = fenced(text).split("\n");
  return text.includes("`") ? `${fence} ${text} ${fence}` : `\`${text}\``;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function age(milliseconds: number): string {
  const minutes = Math.floor(milliseconds / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / (24 * 60))} days ago`;
}
