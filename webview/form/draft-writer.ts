import { isSameRevision, type Revision } from "../../src/decisions/form";

/** One form's or Message box's side of a draft. Its edits count only over the revision on which they were made. */
export class DraftWriter<Content extends object> {
  #writer = "";
  #count = 0;
  #base: Revision | undefined;
  #content!: Content;

  constructor(
    stored: Content,
    revision: Revision | undefined,
    private readonly newName: () => string,
  ) {
    this.#start(stored, revision);
  }

  /** Changes whenever text from elsewhere has taken the place of this form's. */
  get name(): string {
    return this.#writer;
  }

  get content(): Content {
    return this.#content;
  }

  get edit(): Content & { revision: Revision; base?: Revision } {
    return { ...this.#content, revision: { writer: this.#writer, count: this.#count }, base: this.#base };
  }

  change(change: Partial<Content>): void {
    this.#content = { ...this.#content, ...change };
    this.#count++;
  }

  /** Takes a draft that was written elsewhere. This form's own edits are on their way to the host, which keeps them. */
  follow(stored: Content, revision: Revision | undefined): void {
    if (revision?.writer === this.#writer) return;
    if (!isSameRevision(revision, this.#base)) this.#start(stored, revision);
    // Sending a message empties its draft, and leaves the revision as it is.
    else if (this.#count === 0) this.#content = stored;
  }

  #start(stored: Content, revision: Revision | undefined): void {
    [this.#writer, this.#count, this.#base, this.#content] = [this.newName(), 0, revision, stored];
  }
}
