import { Emitter, type Subscription } from "../../base/emitter";
import { draftFrom } from "../answers/replies";
import type { Caller } from "../caller";
import type { Desk, Intent, Item, ProjectRun, Saved, WorkspaceDesk } from "./desk";
import { earlierReply } from "./hand-over";

interface MergedParts {
  readImage(path: string): Promise<Buffer>;
  isRunning(caller: Caller): boolean;
}

/** Every workspace's desk as one. */
export class MergedDesk implements Desk {
  /** While a workspace changes hands two desks can hold it, and the first counts. */
  readonly #desks: WorkspaceDesk[] = [];
  readonly #changed = new Emitter();
  readonly #saved = new Emitter<Saved>();
  readonly onChange = this.#changed.subscribe;
  readonly onSaved = this.#saved.subscribe;

  constructor(private readonly parts: MergedParts) {}

  /** A desk in this process is never behind, so it goes before those that are copies. */
  add(desk: WorkspaceDesk, place: "first" | "last"): Subscription {
    this.#desks[place === "first" ? "unshift" : "push"](desk);
    const subscriptions = [desk.onChange(() => this.#changed.emit()), desk.onSaved((saved) => this.#saved.emit(saved))];
    this.#changed.emit();
    return {
      dispose: () => {
        for (const subscription of subscriptions) subscription.dispose();
        this.#desks.splice(this.#desks.indexOf(desk), 1);
        this.#changed.emit();
      },
    };
  }

  items(): Item[] {
    const all = this.#desks.toReversed().flatMap((desk) => desk.items());
    const byKey = new Map(all.map((item) => [item.decision.key, item]));
    return [...byKey.values()].sort((a, b) => a.decision.createdAt - b.decision.createdAt);
  }

  item(key: string): Item | undefined {
    return this.#desks.find((desk) => desk.item(key))?.item(key);
  }

  runs(): ProjectRun[] {
    return this.#desks.flatMap((desk) => desk.runs());
  }

  async act(intent: Intent): Promise<void> {
    if (intent.type === "handOver") return this.#handOver(intent);
    const desk = this.#desks.find((each) => each.item(intent.key) ?? each.runs().some(({ id }) => id === intent.key));
    if (desk) return desk.act(intent);
    // What comes too late to matter is no failure.
    if (intent.type === "draft" || intent.type === "archive" || intent.type === "stopRun") return;
    const isTakeBack = intent.type === "takeBack";
    throw new Error(isTakeBack ? "Too late: that answer has been collected." : "That decision is no longer open.");
  }

  async #handOver({ key, from, device }: Extract<Intent, { type: "handOver" }>): Promise<void> {
    const item = this.item(key);
    const earlier = item && earlierReply(this.items(), item.decision);
    if (!item || earlier?.key !== from) throw new Error("The earlier answer is no longer there to send.");
    const { form, caller } = item.decision;
    const { images, ...typed } = draftFrom(form, earlier);
    for (const { path } of item.draft.images) await this.act({ type: "detach", key, path });
    for (const { path } of images) {
      await this.act({ type: "attach", key, base64: (await this.parts.readImage(path)).toString("base64") });
    }
    await this.act({ type: earlier.status === "answered" ? "submit" : "decline", key, device, ...typed });
    // A session that still runs beside this one has yet to collect its own.
    if (this.parts.isRunning(earlier.caller) && earlier.caller.pid !== caller.pid) return;
    // The answer is sent, whatever becomes of this. The earlier one would only stay in the list.
    await this.act({ type: "archive", key: from }).catch(() => {});
  }
}
