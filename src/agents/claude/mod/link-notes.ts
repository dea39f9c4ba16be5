// A Yes in the terminal sends the waiting hook no signal. The mod hears of it, so its link leaves a note for the hook.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { nameFor } from "../../../base/digest";
import { unlessItFails } from "../../../base/errors";
import { isRunning } from "../../../base/processes";

/** Without `call`, no prompt at all was open at that time. */
const settled = z.object({ at: z.number(), call: z.string().optional() });
const notes = z.object({ linkPid: z.int(), settled: z.array(settled) });
type Settled = z.infer<typeof settled>;

const NOTES_KEPT = 50;

/** A hook is not told its call's id, so a call goes by what it asks. */
export function nameOfCall(tool: string, input: unknown, subagent: string | null | undefined): string {
  // A plan reaches the hook with its text, which the call itself does not have.
  return nameFor(tool, tool === "ExitPlanMode" ? "" : JSON.stringify(input), subagent ?? "");
}

/** The notes of the link that serves this session. There are none if the mod has not loaded. */
export function readNotes(home: string, session: string): Settled[] | undefined {
  return read(fileOf(home, session));
}

export class LinkNotes {
  readonly #file: string;
  #settled: Settled[] = [];

  constructor(home: string, session: string) {
    this.#file = fileOf(home, session);
    const folder = dirname(this.#file);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const name of readdirSync(folder))
      if (isLeftOver(join(folder, name))) rmSync(join(folder, name), { force: true });
    this.#write();
  }

  settle(call?: string): void {
    this.#settled = [...this.#settled, { at: Date.now(), call }].slice(-NOTES_KEPT);
    this.#write();
  }

  remove(): void {
    rmSync(this.#file, { force: true });
  }

  #write(): void {
    const temporary = `${this.#file}.${process.pid}`;
    writeFileSync(temporary, JSON.stringify({ linkPid: process.pid, settled: this.#settled }), { mode: 0o600 });
    renameSync(temporary, this.#file);
  }
}

function fileOf(home: string, session: string): string {
  return join(home, "claude-links", nameFor(session).slice(0, 24));
}

function parse(file: string) {
  return unlessItFails(() => notes.parse(JSON.parse(readFileSync(file, "utf8"))));
}

function read(file: string): Settled[] | undefined {
  const found = parse(file);
  return found && isRunning(found.linkPid) ? found.settled : undefined;
}

function isLeftOver(file: string): boolean {
  const found = parse(file);
  return found !== undefined && !isRunning(found.linkPid);
}
