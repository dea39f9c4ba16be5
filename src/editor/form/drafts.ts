import type { Entry } from "../../decisions/form";
import type { Inbox } from "../../decisions/inbox";
import type { Decision } from "../../decisions/lifecycle";
import { LIMITS } from "../../decisions/limits";
import type { Images } from "../../storage/images";

const SAVE_EVERY_MS = 200;

/** Gets what is being typed or attached into the inbox, without a write for every key. */
export class Drafts {
  readonly #unsaved = new Map<string, Entry[]>();
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly inbox: Inbox,
    private readonly images: Images,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  type(key: string, entries: Entry[]): void {
    this.#unsaved.set(key, entries);
    this.#timer ??= setTimeout(() => void this.flush(), SAVE_EVERY_MS);
  }

  /** The latest entries, whether or not they are saved yet. */
  entriesOf(decision: Decision): Entry[] {
    return this.#unsaved.get(decision.key) ?? this.inbox.draftOf(decision).entries;
  }

  async flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const saves = Array.from(this.#unsaved, async ([key, entries]) => {
      await this.inbox.saveDraft(key, (draft) => ({ ...draft, entries })).catch(this.onFailure);
      if (this.#unsaved.get(key) === entries) this.#unsaved.delete(key);
    });
    await Promise.all(saves);
  }

  async attach(key: string, bytes: Uint8Array): Promise<void> {
    if (!this.inbox.get(key)) return;
    const image = await this.images.add(key, bytes);
    await this.inbox.saveDraft(key, (draft) => {
      const others = draft.images.filter(({ path }) => path !== image.path);
      if (others.length >= LIMITS.images) throw new Error(`An answer can have at most ${LIMITS.images} images.`);
      return { ...draft, images: [...others, image] };
    });
  }

  detach(key: string, path: string): Promise<void> {
    return this.inbox.saveDraft(key, (draft) => ({
      ...draft,
      images: draft.images.filter((each) => each.path !== path),
    }));
  }
}
