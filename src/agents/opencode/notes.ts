import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { nameFor } from "../../base/digest";
import { hasCode, unlessItFails } from "../../base/errors";
import { isRunning } from "../../base/processes";
import { callNotePath, notePath } from "./client";

/** The small files by which one link tells bridges and other links what only it knows. */
export class Notes {
  /** Their paths, by the id of the call or session that they are about. */
  readonly #paths = new Map<string, string>();

  constructor(private readonly home: string) {}

  noteCall(pid: number, { call, args }: { call: string; args?: unknown }, session: string): void {
    this.#write(call, callNotePath(this.home, pid, args), session, "w");
  }

  /** Two terminals can show one session. Only the first one's link follows it, so that nothing is listed twice. */
  claim(session: string): boolean {
    const path = notePath(this.home, `session-${nameFor(session)}`);
    const holder = Number(unlessItFails(() => readFileSync(path, "utf8")));
    if (holder > 0 && !isRunning(holder)) rmSync(path, { force: true });
    try {
      this.#write(session, path, String(process.pid), "wx");
      return true;
    } catch (error) {
      if (hasCode(error, "EEXIST")) return false;
      throw error;
    }
  }

  remove(id: string): void {
    const path = this.#paths.get(id);
    this.#paths.delete(id);
    if (path) rmSync(path, { force: true });
  }

  removeAll(): void {
    for (const id of this.#paths.keys()) this.remove(id);
  }

  #write(id: string, path: string, text: string, flag: "w" | "wx"): void {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, text, { flag, mode: 0o600 });
    this.#paths.set(id, path);
  }
}
