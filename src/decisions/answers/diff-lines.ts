import { nameIn } from "./diff-names";

/** What one line of a context is, if it belongs to a unified diff. */
export interface DiffLine {
  kind: "header" | "hunk" | "added" | "removed" | "same";
  /** One object for all the lines of a file. */
  file: { name?: string };
  /** The line's number in the file before and after the change. */
  before?: number;
  after?: number;
}

/** A diff may be indented, or quoted. */
const START = /^([ >]*)(?:diff --git |--- \S|@@ -\d)/;
const HUNK = /^@@ -(\d{1,9})(?:,(\d+))? \+(\d{1,9})(?:,(\d+))? @@/;
const GIT_HEADER = /^(index |(new|deleted) file |(old|new) mode |(dis)?similarity |rename |copy |Binary files )/;
const KINDS: Record<string, DiffLine["kind"]> = { "+": "added", "-": "removed", " ": "same", "": "same", "\\": "hunk" };

type Reader = (at: number) => string | undefined;

export function linesOf(context: string): string[] {
  return context.split(/\r\n?|\n/);
}

/** Finds the diffs among a context's lines, fenced or not. The result has a hole for every other line. */
export function readDiffs(lines: string[]): (DiffLine | undefined)[] {
  const found: (DiffLine | undefined)[] = [];
  for (let at = 0; at < lines.length; at++) {
    const indent = START.exec(lines[at] ?? "")?.[1];
    if (indent === undefined) continue;
    const read: Reader = (index) => {
      const line = lines[index];
      if (line?.startsWith(indent)) return line.slice(indent.length);
      return line?.trimEnd() === indent.trimEnd() ? "" : undefined;
    };
    const file = readFile(read, at);
    file.forEach((line, offset) => (found[at + offset] = line));
    at += Math.max(file.length - 1, 0);
  }
  return found;
}

function readFile(read: Reader, start: number): DiffLine[] {
  const headers: string[] = [];
  const next = () => read(start + headers.length) ?? "";
  if (next().startsWith("diff --git ")) {
    do headers.push(next());
    while (GIT_HEADER.test(next()));
  }
  if (startsNames(read, start + headers.length)) headers.push(next(), read(start + headers.length + 1) ?? "");

  const file = { name: nameIn(headers) };
  const lines: DiffLine[] = headers.map(() => ({ kind: "header", file }));
  for (let at = start + lines.length; ; at = start + lines.length) {
    const gap = lines.length > 0 && read(at) === "" ? 1 : 0;
    if (!read(at + gap)?.startsWith("@@")) return lines;
    if (gap) lines.push({ kind: "same", file });
    for (const line of readHunk(read, at + gap, file)) lines.push(line);
  }
}

function readHunk(read: Reader, start: number, file: DiffLine["file"]): DiffLine[] {
  const [isNumbered, oldStart, oldCount = 1, newStart, newCount = 1] = HUNK.exec(read(start) ?? "") ?? [];
  const end = looseEnd(read, countedEnd(read, start + 1, Number(oldCount), Number(newCount)));
  const lines: DiffLine[] = [{ kind: "hunk", file }];
  let [before, after] = [Number(oldStart), Number(newStart)];
  for (let at = start + 1; at < end; at++) {
    const line: DiffLine = { kind: kindOf(read(at)) ?? "same", file };
    if (isNumbered && (line.kind === "same" || line.kind === "removed")) line.before = before++;
    if (isNumbered && (line.kind === "same" || line.kind === "added")) line.after = after++;
    lines.push(line);
  }
  return lines;
}

/** Where the hunk ends by its own counts. Agents that write a diff by hand miscount, and then this gives its start. */
function countedEnd(read: Reader, start: number, oldCount: number, newCount: number): number {
  let at = start;
  for (; oldCount > 0 || newCount > 0; at++) {
    const kind = kindOf(read(at));
    if (kind === undefined) return start;
    if (kind === "same" || kind === "removed") oldCount--;
    if (kind === "same" || kind === "added") newCount--;
  }
  return oldCount === 0 && newCount === 0 ? at : start;
}

/** An unchanged empty line has often lost its leading space, but a list after one is no part of the diff. */
function looseEnd(read: Reader, start: number): number {
  let end = start;
  for (let at = start; kindOf(read(at)) !== undefined && !startsNames(read, at); at++) {
    if (read(at - 1) === "" && /^(- \S|---$)/.test(read(at) ?? "")) break;
    if (read(at) !== "") end = at + 1;
  }
  return end;
}

export function kindOf(line: string | undefined): DiffLine["kind"] | undefined {
  return line === undefined ? undefined : KINDS[line.charAt(0)];
}

function startsNames(read: Reader, at: number): boolean {
  return /^--- \S/.test(read(at) ?? "") && /^\+\+\+ \S/.test(read(at + 1) ?? "");
}
