import { randomBytes } from "node:crypto";
import type { Socket } from "node:net";
import { Emitter } from "../base/emitter";
import type { Log } from "../base/log";
import { fateOf, thisProcessRef } from "../base/processes";
import type { Project } from "../decisions/desk/desk";
import { LocalDesk } from "../decisions/desk/local-desk";
import { Inbox, WINDOW_CLOSED } from "../decisions/inbox";
import { Runs } from "../decisions/runs";
import type { ToolCall, ToolResult } from "../protocol/mcp";
import { RELOAD_MS, type WindowEntry } from "../protocol/window-entry";
import { Journal } from "../storage/journal";
import { Mirror, type Memento } from "../storage/mirror";
import { writeLabel } from "../storage/workspaces";
import { Ownership } from "./ownership";
import type { Pulse } from "./pulse";
import type { Registry } from "./registry";
import { PrivateSocket } from "./socket";
import { endAbandonedPrompts } from "../decisions/abandoned-prompts";

export type Description = Pick<WindowEntry, "name" | "folders" | "uri" | "focusedAt">;

/** What a window lends to each workspace that it hosts. */
export interface Lodging {
  home: string;
  member: string;
  registry: Registry;
  pulse: Pulse;
  log: Log;
  showsNotices(this: void): boolean;
  warn(this: void, message: string): void;
  /** Asks the window to look over its hosts soon. It does that one task at a time, so a host needs no queue. */
  review(this: void): void;
}

interface HostParts extends Lodging {
  workspace: string;
  path: string;
  isCaretaker: boolean;
  state: Memento;
  describe(): Promise<Description>;
  /** Another window has claimed the workspace, and the desk is about to be emptied. */
  beforeHandingOver?(this: void, host: WorkspaceHost): Promise<void>;
  serveCodexCall?(this: void, call: ToolCall): Promise<ToolResult>;
}

const ANNOUNCE_AFTER_MS = 100;

/** A hold on one workspace: it owns the journal, listens for bridges and keeps the registry entry. */
export class WorkspaceHost {
  readonly id = randomBytes(8).toString("hex");
  readonly workspace: string;
  readonly path: string;
  readonly journal: Journal;
  readonly inbox: Inbox;
  readonly runs = new Runs();
  readonly desk: LocalDesk;
  readonly socket: PrivateSocket;
  project: Project;
  /** It owns the workspace, and its desk shows all that is stored. */
  isLoaded = false;

  readonly #ownership: Ownership;
  readonly #mirror: Mirror;
  readonly #connections = new Set<Socket>();
  readonly #ownershipChanged = new Emitter<boolean>();
  readonly onOwnership = this.#ownershipChanged.subscribe;
  #claimedAt: number | undefined;
  #tenure = new AbortController();
  #announcement: NodeJS.Timeout | undefined;
  #needsLabel = false;

  constructor(private readonly parts: HostParts) {
    const { workspace, path, log } = parts;
    this.workspace = workspace;
    this.path = path;
    this.project = { workspace, path, name: "", window: parts.isCaretaker ? "none" : "this" };
    this.socket = new PrivateSocket(parts.home, this.id, (socket) => this.#accept(socket));
    this.#ownership = new Ownership(path, this.id);
    this.#mirror = new Mirror(parts.state);
    this.journal = new Journal(path, this.#mirror, { assertOwner: this.assertOwner, warn: parts.warn });
    this.inbox = new Inbox({ store: this.journal, now: Date.now, isGone: (caller) => fateOf(caller) === "gone" });
    const { inbox, runs, journal } = this;
    this.desk = new LocalDesk({ inbox, runs, images: journal.images, project: () => this.project });

    endAbandonedPrompts(inbox);
    runs.onChange(parts.review);
    inbox.onSaved(({ decision }) => {
      this.#needsLabel = !parts.isCaretaker;
      // Both wait until the form is up or the receipt has gone.
      this.#announcement ??= setTimeout(() => {
        this.#announcement = undefined;
        parts.review();
      }, ANNOUNCE_AFTER_MS).unref();
      setTimeout(() => log(`A decision is ${decision.status}.`, { decision }), ANNOUNCE_AFTER_MS).unref();
    });
  }

  get isOwner(): boolean {
    return this.#claimedAt !== undefined;
  }

  /** Aborts when this window closes or loses its workspace, which must end all that runs for it. */
  get ownedUntil(): AbortSignal {
    return this.#tenure.signal;
  }

  readonly assertOwner = (): void => {
    if (this.isOwner && this.#ownership.isHeld()) return;
    this.parts.review();
    throw new Error("Another window has taken over this workspace's decisions.");
  };

  async claim(): Promise<void> {
    const claimedAt = this.parts.registry.nextTime("claimedAt");
    try {
      // The entry comes first, so that no bridge finds the workspace without a window in between.
      await this.#announce(claimedAt);
      await this.#ownership.claim();
      this.#claimedAt = claimedAt;
      this.#tenure = new AbortController();
      await this.inbox.load();
    } catch (error) {
      // Its entry stays, so bridges go on trying while the window does.
      await this.#letGo();
      throw error;
    }
    this.#needsLabel = !this.parts.isCaretaker && this.inbox.all().length > 0;
    this.isLoaded = true;
    this.#ownershipChanged.emit(true);
    // The change of its entry makes the former owner look, and let go.
    await this.#announce((this.#claimedAt = claimedAt + 1));
  }

  /** Notices a takeover, and otherwise brings the socket and the entry back to what they should be. */
  async mend(): Promise<void> {
    if (this.#claimedAt === undefined) return;
    if (!this.#ownership.isHeld()) {
      this.parts.log("Another window took a workspace over.", { window: this });
      await this.parts.beforeHandingOver?.(this);
      await this.#letGo();
      this.#ownershipChanged.emit(false);
      return this.withdraw();
    }
    await this.#announce(this.#claimedAt);
    if (this.#needsLabel) await writeLabel(this.path, this.project).catch(() => {});
    this.#needsLabel = false;
  }

  withdraw(): Promise<void> {
    return this.parts.registry.entries.remove(this.id);
  }

  /** The entry stays for a while as closed, so that bridges wait out a reload instead of asking elsewhere. */
  async close(): Promise<void> {
    const closedAt = this.parts.isCaretaker ? pastReloading() : Date.now();
    const claimedAt = this.#claimedAt;
    clearTimeout(this.#announcement);
    await this.#letGo();
    try {
      await (claimedAt === undefined ? this.withdraw() : this.#announce(claimedAt, closedAt));
    } finally {
      await this.socket.close();
    }
  }

  /** Tells others, once, that the window is silent. The hold is kept, in case it replies before anyone takes over. */
  async fallSilent(): Promise<void> {
    if (this.#claimedAt !== undefined) await this.#announce(this.#claimedAt, pastReloading());
    // Calls that were under way take their questions back, which other windows must still hear of.
    await this.inbox.settled();
  }

  /** The inbox is emptied first, so that what stops running leaves its decisions for the next owner to settle. */
  async #letGo(): Promise<void> {
    this.#claimedAt = undefined;
    this.isLoaded = false;
    for (const socket of this.#connections) socket.destroy();
    const unloaded = this.inbox.unload();
    this.#tenure.abort(new Error(WINDOW_CLOSED));
    await unloaded;
    this.#mirror.stop();
  }

  async #announce(claimedAt: number, closedAt?: number): Promise<void> {
    const { registry, member, isCaretaker } = this.parts;
    const description = await this.parts.describe();
    const { name, uri } = description;
    if (name !== this.project.name) this.project = { ...this.project, name, uri };
    const open = this.inbox.open();
    const latest = open.findLast((decision) => decision.status === "pending");
    await registry.entries.put({
      ...description,
      ...thisProcessRef(),
      id: this.id,
      workspace: this.workspace,
      member,
      isCaretaker,
      claimedAt,
      closedAt,
      socket: await this.socket.listen(),
      open: open.length,
      latest: latest && { askedAt: latest.createdAt, agent: latest.caller.label },
      hasRuns: this.runs.all().length > 0,
    });
  }

  #accept(socket: Socket): void {
    this.#connections.add(socket);
    socket.on("close", () => this.#connections.delete(socket));
    const { pulse, serveCodexCall, showsNotices, log } = this.parts;
    import("./provider")
      .then(({ serveConnection }) => serveConnection(socket, { host: this, pulse, serveCodexCall, showsNotices }))
      .catch((error: unknown) => {
        log("A connection could not be served.", { error });
        socket.destroy();
      });
  }
}

/** A closing time for a host that is not reloading, so that nobody waits for it. */
function pastReloading(): number {
  return Date.now() - RELOAD_MS;
}
