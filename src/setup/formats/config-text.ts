const UNSEEN: [RegExp, string][] = [
  [/[\u00A0\u202F]/, "a no-break space"],
  [/[\u200B\uFEFF]/, "an invisible character"],
  [/[“”]/, "curly quotes"],
  [/\r./, "a carriage return without a line feed"],
];

/** Why a config cannot be edited, and where. */
export function errorAt(text: string, offset: number, problem: string): Error {
  const number = text.slice(0, offset).split("\n").length;
  // Such a line looks right, so the message would otherwise be a riddle.
  const unseen = UNSEEN.find(([pattern]) => pattern.test(text.split("\n", number).at(-1) ?? ""));
  return new Error(`line ${number}: ${problem}${unseen ? `; the line has ${unseen[1]}` : ""}`);
}

export function lineEndOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

export function splice(text: string, start: number, end: number, inserted = ""): string {
  return text.slice(0, start) + inserted + text.slice(end);
}
