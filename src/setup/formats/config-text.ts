/** Why a config cannot be edited, and where. */
export function errorAt(text: string, offset: number, problem: string): Error {
  return new Error(`line ${text.slice(0, offset).split("\n").length}: ${problem}`);
}

export function lineEndOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

export function splice(text: string, start: number, end: number, inserted = ""): string {
  return text.slice(0, start) + inserted + text.slice(end);
}
