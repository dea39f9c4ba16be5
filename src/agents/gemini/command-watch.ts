import { execFile } from "node:child_process";

const LOOK_EVERY_MS = 2_000;
const COMPARED_LENGTH = 60;

/**
 * Notices that the person has allowed a command in the terminal. Gemini CLI says so only once the command has ended,
 * and until then a long test run would be listed, and pushed, as waiting. But it runs as a child of Gemini CLI.
 */
export class CommandWatch {
  #pattern = "";
  #askedAt = 0;
  #lookedAt = 0;
  readonly #seen = new Set<string>();

  constructor(private readonly pid: number) {}

  /** The commands that the model asked for at that time, and that have not ended. */
  expect(commands: string[], at: number): void {
    this.#pattern = commands.map(patternOf).filter(Boolean).join("|");
    this.#askedAt = at;
  }

  /** True once for each command. Without `pgrep` it never is, and the session waits until the command has ended. */
  async hasStarted(): Promise<boolean> {
    if (this.#pattern === "" || Date.now() - this.#lookedAt < LOOK_EVERY_MS) return false;
    this.#lookedAt = Date.now();
    const matching = await wordsFrom("pgrep", ["-P", String(this.pid), "-f", "--", this.#pattern]);
    const children = matching.filter((child) => !this.#seen.has(child));
    if (children.length === 0) return false;
    for (const child of children) this.#seen.add(child);
    // An older child is something else, such as a server, or the same command left running in the background.
    const ages = await wordsFrom("ps", ["-o", "etime=", "-p", children.join()]);
    return ages.some((age) => secondsIn(age) <= Math.ceil((Date.now() - this.#askedAt) / 1000));
  }
}

/** Only the start, as far as it is plain ASCII, because `pgrep` sees other characters in ways of its own. */
function patternOf(command: string): string {
  const [start = ""] = /^[ -~]*/.exec(command.trim().slice(0, COMPARED_LENGTH)) ?? [];
  return start.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Both programs also fail when they find nothing. */
function wordsFrom(program: string, args: string[]): Promise<string[]> {
  return new Promise((resolve) => execFile(program, args, (_, output) => resolve(output.match(/\S+/g) ?? [])));
}

/** `ps` gives an age as `[[days-]hours:]minutes:seconds`. */
function secondsIn(age: string): number {
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = age.split(/[-:]/).map(Number).reverse();
  return seconds + 60 * (minutes + 60 * (hours + 24 * days));
}
