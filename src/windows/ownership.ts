import { readFileSync } from "node:fs";
import { join } from "node:path";
import { hasCode } from "../base/errors";
import { makePrivateFolder, replaceFile } from "../base/files";

export function ownerFile(journalPath: string): string {
  return join(journalPath, "owner");
}

/** Names the one window that may write a workspace's journal. The last to claim it has it. */
export class Ownership {
  readonly #file: string;

  constructor(
    private readonly journalPath: string,
    private readonly windowId: string,
  ) {
    this.#file = ownerFile(journalPath);
  }

  async claim(): Promise<void> {
    await makePrivateFolder(this.journalPath);
    await replaceFile(this.#file, this.windowId, { durable: false });
  }

  /** Throws if it cannot tell: a passing I/O error is no takeover. */
  isHeld(): boolean {
    try {
      return readFileSync(this.#file, "utf8") === this.windowId;
    } catch (error) {
      // The storage was wiped under a running window, and nobody else has claimed it.
      if (hasCode(error, "ENOENT")) return true;
      throw error;
    }
  }
}
