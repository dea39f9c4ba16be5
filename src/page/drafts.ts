import type { Desk } from "../decisions/desk/desk";
import type { Typed } from "../decisions/form";

const SAVE_EVERY_MS = 200;

/** Gets what is being typed to the desk, without a write for every key. */
export class Drafts {
  readonly #unsaved = new Map<string, Typed>();
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly desk: Desk,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  type(key: string, typed: Typed): void {
    this.#unsaved.set(key, typed);
    this.#timer ??= setTimeout(() => void this.flush(), SAVE_EVERY_MS);
  }

  unsaved(key: string): Typed | undefined {
    return this.#unsaved.get(key);
  }

  /** For what has just gone as a reply. Saved late, it would overwrite the draft of one that is taken back. */
  forget(key: string): void {
    this.#unsaved.delete(key);
  }

  async flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const saves = Array.from(this.#unsaved, async ([key, typed]) => {
      await this.desk.act({ type: "draft", key, ...typed });
      if (this.#unsaved.get(key) === typed) this.#unsaved.delete(key);
    });
    await Promise.all(saves.map((save) => save.catch(this.onFailure)));
  }
}
