import { Emitter, type Subscription } from "../../base/emitter";
import type { Image } from "../form";
import type { Inbox } from "../inbox";
import { isOpen, type Decision } from "../lifecycle";
import { LIMITS } from "../limits";
import type { Runs } from "../runs";
import type { Item, Project, ProjectRun, Saved, WorkspaceDesk, WorkspaceIntent } from "./desk";

interface LocalParts {
  inbox: Inbox;
  runs: Runs;
  images: { add(key: string, bytes: Uint8Array): Promise<Image> };
  project(): Project;
}

/** The desk of an inbox in this process. */
export class LocalDesk implements WorkspaceDesk {
  readonly #changed = new Emitter();
  readonly onChange = this.#changed.subscribe;

  constructor(private readonly parts: LocalParts) {
    for (const source of [parts.inbox, parts.runs]) source.onChange(() => this.#changed.emit());
  }

  readonly onSaved = (listener: (saved: Saved) => void): Subscription =>
    this.parts.inbox.onSaved(({ decision, isNew }) => listener({ item: this.#itemOf(decision), isNew }));

  items(): Item[] {
    const { inbox } = this.parts;
    return inbox
      .all()
      .concat(inbox.arriving ?? [])
      .map((decision) => this.#itemOf(decision));
  }

  item(key: string): Item | undefined {
    const { inbox } = this.parts;
    const decision = key === inbox.arriving?.key ? inbox.arriving : inbox.get(key);
    return decision && this.#itemOf(decision);
  }

  runs(): ProjectRun[] {
    return this.parts.runs.all().map((run) => ({ ...run, project: this.parts.project() }));
  }

  async act(intent: WorkspaceIntent): Promise<void> {
    await this.#carryOut(intent);
  }

  #carryOut(intent: WorkspaceIntent): Promise<unknown> | void {
    const { inbox, runs } = this.parts;
    const { key } = intent;
    switch (intent.type) {
      case "submit":
      case "decline":
        return inbox[intent.type](key, intent.entries, intent);
      case "draft":
        return inbox.saveDraft(key, (draft) => ({ ...draft, entries: intent.entries, comments: intent.comments }));
      case "dismiss":
        return inbox.dismiss(key, intent.via);
      case "attach":
        return this.#attach(key, Buffer.from(intent.base64, "base64"));
      case "detach":
        return inbox.saveDraft(key, (draft) => ({
          ...draft,
          images: draft.images.filter(({ path }) => path !== intent.path),
        }));
      case "discard":
      case "reopen":
      case "archive":
      case "takeBack":
        return inbox[intent.type](key);
      case "stopRun":
        return runs.stop(key);
    }
  }

  async #attach(key: string, bytes: Uint8Array): Promise<void> {
    // Like every other act, it waits for a decision that is still arriving.
    await this.parts.inbox.settled();
    const decision = this.parts.inbox.get(key);
    if (!decision || !isOpen(decision)) throw new Error("That decision is no longer open.");
    const image = await this.parts.images.add(key, bytes);
    await this.parts.inbox.saveDraft(key, (draft) => {
      const others = draft.images.filter(({ path }) => path !== image.path);
      if (others.length >= LIMITS.images) throw new Error(`An answer can have at most ${LIMITS.images} images.`);
      return { ...draft, images: [...others, image] };
    });
  }

  #itemOf(decision: Decision): Item {
    const { inbox } = this.parts;
    const isWaitedFor = inbox.isWaitedFor(decision.key);
    return { decision, draft: inbox.draftOf(decision), isWaitedFor, project: this.parts.project() };
  }
}
