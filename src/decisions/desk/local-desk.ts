import { Emitter, type Subscription } from "../../base/emitter";
import type { Image } from "../form";
import type { Inbox } from "../inbox";
import type { Decision } from "../lifecycle";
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
    return this.parts.inbox.allShown().map((decision) => this.#itemOf(decision));
  }

  item(key: string): Item | undefined {
    const decision = this.parts.inbox.shown(key);
    return decision && this.#itemOf(decision);
  }

  runs(): ProjectRun[] {
    return this.parts.runs.all().map((run) => ({ ...run, project: this.parts.project() }));
  }

  async act(intent: WorkspaceIntent): Promise<void> {
    await this.#carryOut(intent);
  }

  #carryOut(intent: WorkspaceIntent): Promise<unknown> | void {
    const { inbox, runs, images } = this.parts;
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
        return inbox.attach(key, () => images.add(key, Buffer.from(intent.base64, "base64")));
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

  #itemOf(decision: Decision): Item {
    const { inbox } = this.parts;
    const isWaitedFor = inbox.isWaitedFor(decision.key);
    return { decision, draft: inbox.draftOf(decision), isWaitedFor, project: this.parts.project() };
  }
}
