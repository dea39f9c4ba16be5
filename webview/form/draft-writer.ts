import { isSameRevision, type Edit, type Revision, type Typed } from "../../src/decisions/form";

/** One form's side of a draft. Its edits count only over the revision on which they were made. */
export class DraftWriter<Content extends Typed> {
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

  get edit(): Edit {
    const { entries, comments } = this.#content;
    return { entries, comments, revision: { writer: this.#writer, count: this.#count }, base: this.#base };
  }

  change(change: Partial<Content>): void {
    this.#content = { ...this.#content, ...change };
    this.#count++;
  }

  /** Takes a draft that was written elsewhere. This form's own edits are on their way to the host, which keeps them. */
  follow(stored: Content, revision: Revision | undefined): void {
    if (revision?.writer !== this.#writer && !isSameRevision(revision, this.#base)) this.#start(stored, revision);
  }

  #start(stored: Content, revision: Revision | undefined): void {
    [this.#writer, this.#count, this.#base, this.#content] = [this.newName(), 0, revision, stored];
  }
}
