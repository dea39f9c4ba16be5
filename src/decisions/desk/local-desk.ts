import { Emitter } from "../../base/emitter";
import { draftFrom } from "../answers/replies";
import type { Caller } from "../caller";
import type { Image } from "../form";
import type { Inbox } from "../inbox";
import type { Decision } from "../lifecycle";
import type { Intent, Item } from "./desk";
import { earlierReply } from "./hand-over";

/** One project's decisions, with what an act on them needs. */
export interface Source {
  workspace: string;
  inbox: Inbox;
  images: { add(key: string, bytes: Uint8Array): Promise<Image>; read(image: Image): Promise<Uint8Array> };
  /** Deletes an ended decision for good. */
  forget(key: string): Promise<void>;
}

/** How a project looks depends on the window that shows it, so here an item only names its project. */
export type LocalItem = Pick<Item, "decision" | "draft" | "isWaitedFor" | "isUnsaved"> & { workspace: string };

/** The inboxes of this process as one list, on which the person's intents are carried out. */
export class LocalDesk {
  readonly #sources: Source[] = [];
  readonly #changed = new Emitter();
  readonly #saved = new Emitter<Decision>();
  readonly onChange = this.#changed.subscribe;
  readonly onSaved = this.#saved.subscribe;

  constructor(private readonly isRunning: (caller: Caller) => boolean) {}

  add(source: Source): void {
    this.#sources.push(source);
    source.inbox.onChange(() => this.#changed.emit());
    source.inbox.onSaved((decision) => this.#saved.emit(decision));
  }

  items(): LocalItem[] {
    return this.#sources.flatMap(({ inbox, workspace }) =>
      inbox.allShown().map((decision) => ({
        decision,
        workspace,
        draft: inbox.draftOf(decision),
        isWaitedFor: inbox.isWaitedFor(decision.key),
        isUnsaved: !inbox.get(decision.key),
      })),
    );
  }

  async act(intent: Exclude<Intent, { type: "stopRun" }>): Promise<void> {
    const source = this.#sourceOf(intent.key);
    if (source) await this.#carryOut(intent, source);
    else if (intent.type === "takeBack") throw new Error("Too late: that answer has been collected.");
    // A draft or an archiving that comes too late to matter is no failure.
    else if (intent.type !== "draft" && intent.type !== "archive") throw new Error("That decision is no longer open.");
  }

  #sourceOf(key: string): Source | undefined {
    return this.#sources.find(({ inbox }) => inbox.shown(key));
  }

  #carryOut(intent: Exclude<Intent, { type: "stopRun" }>, source: Source): Promise<unknown> {
    const { inbox, images } = source;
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
      case "handOver":
        return this.#handOver(intent, source);
      case "discard":
      case "reopen":
      case "archive":
      case "takeBack":
        return inbox[intent.type](key);
    }
  }

  async #handOver({ key, from, device }: Extract<Intent, { type: "handOver" }>, to: Source): Promise<void> {
    const [decision, origin] = [to.inbox.shown(key), this.#sourceOf(from)];
    const earlier = decision && earlierReply(this.items(), decision);
    if (!decision || !origin || earlier?.key !== from)
      throw new Error("The earlier answer is no longer there to send.");
    const { images, entries, comments } = draftFrom(decision.form, earlier);
    for (const { path } of to.inbox.draftOf(decision).images) await this.act({ type: "detach", key, path });
    for (const image of images)
      await to.inbox.attach(key, async () => to.images.add(key, await origin.images.read(image)));
    await this.act({ type: earlier.status === "answered" ? "submit" : "decline", key, device, entries, comments });
    // A session that still runs beside this one has yet to collect its own.
    if (this.isRunning(earlier.caller) && earlier.caller.pid !== decision.caller.pid) return;
    // The answer is sent, whatever becomes of this. The earlier one would only stay in the list.
    await origin.forget(from).catch(() => {});
  }
}
