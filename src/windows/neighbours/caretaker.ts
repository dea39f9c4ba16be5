import { basename } from "node:path";
import type { Subscription } from "../../base/emitter";
import { readIfPresent } from "../../base/files";
import type { MergedDesk } from "../../decisions/desk/merged-desk";
import { closedFor, type WindowEntry } from "../../protocol/window-entry";
import { hasLiveDecisions, readLabel, workspacePaths, type WorkspaceLabel } from "../../storage/workspaces";
import { ownerFile } from "../ownership";
import { WorkspaceHost, type Lodging } from "../workspace-host";

interface CaretakerParts {
  lodging: Lodging;
  desk: MergedDesk;
  storagePath: string;
  ownPath: string;
  reloadMs: number;
  beforeHandingOver(this: void, host: WorkspaceHost): Promise<void>;
}

/** Workspace state belongs to a window, and the journal alone is enough. */
const NO_STATE = { get: () => undefined, update: async () => {} };

/** Hosts the inboxes of closed workspaces, so that their calls go on and their questions can be answered. */
export class Caretaker {
  readonly #wards = new Map<WorkspaceHost, Subscription>();
  /** What the registry said at the last look through the storage. Until that changes, another would find nothing. */
  #lookedAt: string | undefined;
  readonly #hurried = new Set<string>();
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly parts: CaretakerParts) {}

  hosts(): WorkspaceHost[] {
    return [...this.#wards.keys()];
  }

  /** The person has acted on a decision of a workspace that has just closed. It is taken on without the usual wait. */
  hurry(workspace: string): void {
    this.#hurried.add(workspace);
    this.parts.lodging.review();
  }

  /** The steward takes on those that have closed. A window that has the folder open always gets its workspace back. */
  async review(isSteward: boolean): Promise<void> {
    const { lodging, reloadMs } = this.parts;
    for (const host of this.hosts()) {
      await host.mend();
      if (!host.isOwner) await this.#release(host);
    }
    const windows = await lodging.registry.windows();
    const hurried = [...this.#hurried];
    this.#hurried.clear();
    const isReloading = (entry: WindowEntry) => closedFor(entry) < reloadMs && !hurried.includes(entry.workspace);
    const taken = windows.filter((entry) => entry.closedAt === undefined || isReloading(entry));
    const reloading = taken.filter(({ closedAt }) => closedAt !== undefined);
    clearTimeout(this.#timer);
    if (reloading.length > 0) {
      this.#timer = setTimeout(lodging.review, reloadMs - Math.max(...reloading.map(closedFor))).unref();
    }
    const situation = isSteward || hurried.length > 0 ? taken.map(({ id }) => id).join() : undefined;
    if (situation !== undefined && situation !== this.#lookedAt) await this.#lookForWards(windows, taken);
    this.#lookedAt = situation;
  }

  async leave(): Promise<void> {
    clearTimeout(this.#timer);
    this.#lookedAt = undefined;
    await Promise.all(this.hosts().map((host) => this.#release(host)));
  }

  async #lookForWards(windows: WindowEntry[], taken: WindowEntry[]): Promise<void> {
    const { storagePath, ownPath } = this.parts;
    for (const path of await workspacePaths(storagePath)) {
      if (path === ownPath || this.hosts().some((host) => host.path === path) || !(await hasLiveDecisions(path)))
        continue;
      const owner = await readIfPresent(ownerFile(path));
      const label = windows.find(({ id }) => id === owner) ?? (await readLabel(path));
      if (!taken.some(({ id, workspace }) => id === owner || workspace === label?.workspace))
        await this.#take(path, label);
    }
  }

  async #take(path: string, label: WorkspaceLabel | undefined): Promise<void> {
    const { lodging, desk, beforeHandingOver } = this.parts;
    const host: WorkspaceHost = new WorkspaceHost({
      ...lodging,
      path,
      // With no label its bridges cannot find it, but its questions can still be answered.
      workspace: label?.workspace ?? basename(path),
      beforeHandingOver,
      isCaretaker: true,
      state: NO_STATE,
      describe: async () => {
        const name = label?.name ?? (host.project.name || basename(host.inbox.all()[0]?.caller.folder ?? ""));
        return { name, uri: label?.uri, folders: [], focusedAt: 0 };
      },
    });
    this.#wards.set(host, desk.add(host.desk, "first"));
    await host.claim();
    lodging.log("This window takes care of a closed workspace.", { window: host });
  }

  async #release(host: WorkspaceHost): Promise<void> {
    this.#wards.get(host)?.dispose();
    this.#wards.delete(host);
    this.#lookedAt = undefined;
    await host.close();
  }
}
