import { Emitter } from "../../base/emitter";
import type { Item, ProjectRun, Saved, WorkspaceDesk, WorkspaceIntent } from "../../decisions/desk/desk";
import { BLANK_DRAFT } from "../../decisions/form";
import type { Update } from "../../protocol/window-messages";
import type { Link } from "./link";

/** A person who has pressed a button waits no longer than this for word. */
const PATIENCE_MS = 5_000;

/**
 * A copy of the desk of a workspace that another window hosts. It outlasts that window for a while, so that a form
 * stays up, with what is being typed in it, while the workspace changes hands.
 */
export class RemoteDesk implements WorkspaceDesk {
  link: Link | undefined;
  readonly #items = new Map<string, Item>();
  readonly #changed = new Emitter();
  readonly #saved = new Emitter<Saved>();
  readonly #settled = new Emitter();
  readonly onChange = this.#changed.subscribe;
  readonly onSaved = this.#saved.subscribe;
  #runs: ProjectRun[] = [];
  #successor: WorkspaceDesk | undefined;

  constructor(
    private readonly workspace: string,
    private readonly isOwnWorkspace: boolean,
    /** Says that the person is waiting for this workspace to get a host. */
    private readonly hurry: () => void,
  ) {}

  items(): Item[] {
    return [...this.#items.values()];
  }

  item(key: string): Item | undefined {
    return this.#items.get(key);
  }

  runs(): ProjectRun[] {
    return this.#runs;
  }

  async act(intent: WorkspaceIntent): Promise<void> {
    if (!this.link && !this.#successor) {
      this.hurry();
      await this.#nextHost(intent.type === "draft" ? undefined : PATIENCE_MS);
    }
    if (this.#successor) return this.#successor.act(intent);
    if (this.link) return this.link.act(this.workspace, intent);
    throw new Error("That project's window is reloading or has just closed. Try again in a few seconds.");
  }

  apply(link: Link, { project: sent, isFirst, saved, changed, left, runs }: Update): void {
    if (isFirst) this.link = link;
    if (link !== this.link) return;
    const window = this.isOwnWorkspace ? "this" : sent.window === "none" ? "none" : "other";
    const project = { ...sent, window } as const;
    if (isFirst) this.#items.clear();
    const events = saved.map(({ isNew, ...rest }) => ({ item: { ...rest, project }, isNew }));
    for (const { item } of events) this.#items.set(item.decision.key, item);
    for (const { key, isWaitedFor, ...change } of changed) {
      const decision = change.decision ?? this.#items.get(key)?.decision;
      const draft = change.draft ?? this.#items.get(key)?.draft ?? BLANK_DRAFT;
      if (decision) this.#items.set(key, { decision, draft, isWaitedFor, project });
    }
    for (const key of left) this.#items.delete(key);
    this.#runs = runs.map((run) => ({ ...run, project }));
    for (const event of events) this.#saved.emit(event);
    this.#changed.emit();
    this.#settled.emit();
  }

  /** Stands in for a desk of this window until the next host speaks. */
  standIn(items: Item[]): void {
    for (const item of items) this.#items.set(item.decision.key, item);
  }

  /** Its host has gone. The decisions stay listed as they were, since their calls wait for the next host. */
  detach(): void {
    this.link = undefined;
    this.#runs = [];
    this.#changed.emit();
  }

  /** Passes the intents that are held here on to the desk that takes this one's place. */
  retire(successor: WorkspaceDesk): void {
    this.#successor = successor;
    this.#settled.emit();
  }

  #nextHost(limitMs: number | undefined): Promise<void> {
    return new Promise((resolve) => {
      const done = () => {
        clearTimeout(timer);
        subscription.dispose();
        resolve();
      };
      const timer = limitMs === undefined ? undefined : setTimeout(done, limitMs);
      const subscription = this.#settled.subscribe(done);
    });
  }
}
