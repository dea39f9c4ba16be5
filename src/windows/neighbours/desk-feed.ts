import type { Subscription } from "../../base/emitter";
import type { Item } from "../../decisions/desk/desk";
import type { Update } from "../../protocol/window-messages";
import type { WorkspaceHost } from "../workspace-host";

/** Long enough for this window's own form and receipts to go first. */
const GATHER_MS = 25;

/** Tells one linked window of the changes on one workspace's desk. */
export class DeskFeed {
  readonly #told = new Map<string, Item>();
  readonly #subscriptions: Subscription[];
  readonly #tenure: AbortSignal;
  readonly #saved: Update["saved"] = [];
  #toldRuns: string | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly host: WorkspaceHost,
    private readonly send: (update: Update) => void,
  ) {
    this.#tenure = host.ownedUntil;
    this.#subscriptions = [
      host.desk.onSaved(({ item, isNew }) => {
        const { decision, draft, isWaitedFor } = item;
        this.#saved.push({ decision, draft, isWaitedFor, isNew });
        this.#told.set(decision.key, item);
      }),
      host.desk.onChange(() => (this.#timer ??= setTimeout(() => this.flush(), GATHER_MS))),
    ];
    this.flush();
  }

  /** The host has lost the workspace since this feed began. */
  get isOver(): boolean {
    return this.#tenure.aborted;
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const { desk, project } = this.host;
    const [saved, runs] = [this.#saved.splice(0), this.host.runs.all()];
    // An inbox that is let go looks empty, but its decisions are only changing hands.
    const items = this.isOver ? [] : desk.items();
    const left = this.isOver ? [] : [...this.#told.keys()].filter((key) => !desk.item(key));
    const changed = items.flatMap((item) => this.#changeOf(item));
    for (const key of left) this.#told.delete(key);

    const [isFirst, runsText] = [this.#toldRuns === undefined, JSON.stringify(runs)];
    if (saved.length + changed.length + left.length === 0 && runsText === this.#toldRuns) return;
    this.#toldRuns = runsText;
    this.send({ project, isFirst, saved, changed, left, runs });
  }

  dispose(): void {
    clearTimeout(this.#timer);
    for (const subscription of this.#subscriptions) subscription.dispose();
  }

  #changeOf(item: Item): Update["changed"] {
    const { key } = item.decision;
    const told = this.#told.get(key);
    const decision = told?.decision === item.decision ? undefined : item.decision;
    const draft = told?.draft === item.draft ? undefined : item.draft;
    this.#told.set(key, item);
    const { isWaitedFor } = item;
    return decision || draft || isWaitedFor !== told?.isWaitedFor ? [{ key, decision, draft, isWaitedFor }] : [];
  }
}
