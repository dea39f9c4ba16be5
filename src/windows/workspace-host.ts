import { randomBytes } from "node:crypto";
import type { Server, Socket } from "node:net";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { nameFor } from "../base/digest";
import { Emitter, type Subscription } from "../base/emitter";
import { Inbox, WINDOW_CLOSED } from "../decisions/inbox";
import { messageOf } from "../base/errors";
import { serial } from "../base/serial";
import { Journal } from "../storage/journal";
import { Mirror, type Memento } from "../storage/mirror";
import { fateOf } from "../base/processes";
import { Ownership } from "./ownership";
import { Registry, type WindowEntry } from "./registry";
import { listenPrivately, removeSocket } from "./socket";
import { Runs } from "../decisions/runs";
import { readFile } from "node:fs/promises";
import { LocalDesk } from "../decisions/desk/local-desk";
import { MergedDesk } from "../decisions/desk/merged-desk";

interface WindowParts {
  home: string;
  storagePath: string;
  /** What makes this the same workspace next time: its folder or workspace file. */
  identity: string;
  state: Memento;
  describe(): Promise<Pick<WindowEntry, "name" | "folders" | "uri">>;
  /** A round trip to the window. It never settles in a host that has lost its window. */
  ping(): PromiseLike<unknown>;
  serve(socket: Socket): void;
  warn(this: void, message: string): void;
}

const PING_LIMIT_MS = 3_000;
const ANNOUNCE_BATCH_MS = 100;

/** One window's hold on its workspace: it owns the journal, listens for bridges and keeps its registry entry. */
export class WorkspaceHost {
  readonly id = randomBytes(8).toString("hex");
  readonly workspace: string;
  readonly path: string;
  readonly journal: Journal;
  readonly inbox: Inbox;
  readonly runs = new Runs();
  readonly desk = new MergedDesk({ readImage: readFile, isRunning: (caller) => fateOf(caller) === "running" });
  /** The other workspaces' windows. */
  others: WindowEntry[] = [];

  readonly #registry: Registry;
  readonly #ownership: Ownership;
  readonly #mirror: Mirror;
  readonly #connections = new Set<Socket>();
  readonly #inTurn = serial();
  readonly #ownershipChanged = new Emitter<boolean>();
  readonly #othersChanged = new Emitter();
  #listener: { server: Server; path: string } | undefined;
  #watcher: Subscription | undefined;
  #announcement: NodeJS.Timeout | undefined;
  #claimedAt: number | undefined;
  #focusedAt = Date.now();
  #silentSince: number | undefined;
  #isStopped = false;
  #tenure = new AbortController();

  readonly onOwnership = this.#ownershipChanged.subscribe;
  readonly onOthers = this.#othersChanged.subscribe;

  constructor(private readonly parts: WindowParts) {
    // Two editors on one folder have separate storage, so they are separate workspaces.
    this.workspace = nameFor(parts.storagePath, parts.identity);
    this.path = join(parts.storagePath, "workspaces", nameFor(parts.identity));
    this.#registry = new Registry(parts.home);
    this.#ownership = new Ownership(this.path, this.id);
    this.#mirror = new Mirror(parts.state);
    this.journal = new Journal(this.path, this.#mirror, { assertOwner: this.assertOwner, warn: parts.warn });
    this.inbox = new Inbox({
      store: this.journal,
      now: Date.now,
      isGone: (caller) => fateOf(caller) === "gone",
    });
    const project = { workspace: this.workspace, name: "", path: this.path, window: "this" } as const;
    const { inbox, runs, journal } = this;
    this.desk.add(new LocalDesk({ inbox, runs, images: journal.images, project: () => project }), "first");
    this.inbox.onSaved(() => this.announceSoon());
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
    this.#inBackground(() => this.#release());
    throw new Error("Another window has taken over this workspace's decisions.");
  };

  async start(): Promise<void> {
    await this.takeOver();
    this.#watcher = await this.#registry.watch(this.id, () => this.#inBackground(() => this.#review()));
    this.#inBackground(() => this.#review());
  }

  /** For a window that has opened or gained focus. */
  takeOver(): Promise<void> {
    this.#focusedAt = Date.now();
    return this.#inTurn(() => this.#claim());
  }

  announceSoon(): void {
    this.#announcement ??= setTimeout(() => {
      this.#announcement = undefined;
      this.#inBackground(() => this.#announce());
    }, ANNOUNCE_BATCH_MS);
  }

  /** A listening socket does not prove a live window. A silent one counts as closed until it answers again. */
  async isResponsive(): Promise<boolean> {
    const answered = Promise.resolve(this.parts.ping()).then(
      () => true,
      () => false,
    );
    if (await Promise.race([answered, delay(PING_LIMIT_MS, false, { ref: false })])) return true;
    this.#setSilent(this.#silentSince ?? Date.now());
    void answered.then((isBack) => isBack && this.#setSilent(undefined));
    return false;
  }

  stop(): Promise<void> {
    this.#isStopped = true;
    this.#watcher?.dispose();
    clearTimeout(this.#announcement);
    return this.#inTurn(async () => {
      this.#dropConnections();
      this.#listener?.server.close();
      await this.#letGo();
      // The entry stays for a while, so that bridges wait out a reload instead of asking elsewhere.
      await this.#announce();
      if (this.#listener) await removeSocket(this.#listener.path);
    });
  }

  async #claim(): Promise<void> {
    if (this.#isStopped) return;
    if (this.isOwner && this.#ownership.isHeld()) return this.#announce();
    await this.#release();
    this.#listener ??= await listenPrivately(this.parts.home, this.id, (socket) => this.#accept(socket));
    await this.#ownership.claim();
    this.#claimedAt = Date.now();
    this.#tenure = new AbortController();
    try {
      await this.inbox.load();
    } catch (error) {
      await this.#release();
      throw error;
    }
    await this.#announce();
    this.#ownershipChanged.emit(true);
  }

  async #release(): Promise<void> {
    if (!this.isOwner) return;
    this.#claimedAt = undefined;
    this.#dropConnections();
    await this.#letGo();
    this.#ownershipChanged.emit(false);
    await this.#registry.remove(this.id);
  }

  /** The inbox is emptied first, so that what stops running leaves its decisions for the next owner to settle. */
  async #letGo(): Promise<void> {
    const unloaded = this.inbox.unload();
    this.#tenure.abort(new Error(WINDOW_CLOSED));
    await unloaded;
    this.#mirror.stop();
  }

  /** Another window has changed its entry. */
  async #review(): Promise<void> {
    if (!this.#ownership.isHeld()) await this.#release();
    const windows = await this.#registry.openWindows();
    this.others = windows.filter((window) => window.workspace !== this.workspace);
    this.#othersChanged.emit();
    const isUnowned = !this.isOwner && windows.length === this.others.length;
    if (isUnowned && (await this.isResponsive())) await this.#claim();
  }

  async #announce(): Promise<void> {
    if (this.#claimedAt === undefined || !this.#listener) return;
    const open = this.inbox.open();
    const latest = open.findLast((decision) => decision.status === "pending");
    await this.#registry.write({
      ...(await this.parts.describe()),
      id: this.id,
      workspace: this.workspace,
      pid: process.pid,
      socket: this.#listener.path,
      claimedAt: this.#claimedAt,
      focusedAt: this.#focusedAt,
      closedAt: this.#isStopped ? Date.now() : this.#silentSince,
      open: open.length,
      latest: latest && { askedAt: latest.createdAt, agent: latest.caller.label },
    });
  }

  #setSilent(since: number | undefined): void {
    this.#silentSince = since;
    this.#inBackground(async () => {
      await this.#announce().finally(() => since !== undefined && this.#dropConnections());
    });
  }

  #accept(socket: Socket): void {
    socket.on("error", () => socket.destroy());
    if (!this.isOwner || this.#silentSince !== undefined) return void socket.destroy();
    this.#connections.add(socket);
    socket.on("close", () => this.#connections.delete(socket));
    this.parts.serve(socket);
  }

  #dropConnections(): void {
    for (const socket of this.#connections) socket.destroy();
  }

  #inBackground(task: () => Promise<void>): void {
    if (this.#isStopped) return;
    this.#inTurn(task).catch((error: unknown) =>
      this.parts.warn(`Could not register this window: ${messageOf(error)}`),
    );
  }
}
