import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { Emitter } from "../base/emitter";
import { messageOf } from "../base/errors";
import { makePrivateFolder } from "../base/files";
import type { Log } from "../base/log";
import { fateOf } from "../base/processes";
import { serial } from "../base/serial";
import { MergedDesk } from "../decisions/desk/merged-desk";
import type { ToolCall, ToolResult } from "../protocol/mcp";
import type { Memento } from "../storage/mirror";
import { locate } from "../storage/workspaces";
import { FolderWatch } from "./folder-watch";
import type { Neighbourhood, NeighbourParts } from "./neighbours/neighbourhood";
import { Pulse } from "./pulse";
import { Registry, type WindowEntry } from "./registry";
import { WorkspaceHost, type Description, type Lodging } from "./workspace-host";

export interface WindowParts extends Pick<NeighbourParts, "storagePath" | "isFocused" | "showTerminal" | "reloadMs"> {
  home: string;
  /** What makes this the same workspace next time: its folder or workspace file. */
  identity: string;
  state: Memento;
  log: Log;
  showsNotices(this: void): boolean;
  describe(): Promise<Omit<Description, "focusedAt">>;
  /** A round trip to the window. It never settles in a host that has lost its window. */
  ping(this: void): PromiseLike<unknown>;
  silentAfterMs?: number;
  serveCodexCall?(this: void, call: ToolCall): Promise<ToolResult>;
  warn(this: void, message: string): void;
}

const REVIEW_AFTER_MS = 15;
const RETRY_MS = [250, 500, 1_000, 2_000];
const LAST_RETRY_MS = 4_000;

/**
 * One editor window among the others. It hosts its own workspace, and has one desk for them all.
 * Whatever disturbs it leads to the same `review`, which sets right what differs. While nothing does, it is idle.
 */
export class WindowHost {
  readonly own: WorkspaceHost;
  readonly desk = new MergedDesk({ readImage: readFile, isRunning: (caller) => fateOf(caller) === "running" });
  /** There once the window has started. */
  neighbourhood: Neighbourhood | undefined;

  readonly #lodging: Lodging;
  readonly #watch = new FolderWatch(() => this.review());
  readonly #inTurn = serial();
  readonly #reviewed = new Emitter();
  /** What is known of other windows may have changed. */
  readonly onReviewed = this.#reviewed.subscribe;
  #isReviewDue = false;
  #retry: NodeJS.Timeout | undefined;
  #failures = 0;
  #focusedAt = 0;
  #wantsWorkspace = false;
  #isStopped = false;

  constructor(private readonly parts: WindowParts) {
    const { home, log, warn, showsNotices, state, serveCodexCall } = parts;
    const pulse = new Pulse(parts.ping, parts.silentAfterMs);
    const member = randomBytes(8).toString("hex");
    this.#lodging = { home, log, warn, showsNotices, pulse, member, registry: new Registry(home), review: this.review };
    this.own = new WorkspaceHost({
      ...this.#lodging,
      ...locate(parts.storagePath, parts.identity),
      state,
      serveCodexCall,
      isCaretaker: false,
      describe: async () => ({ ...(await parts.describe()), focusedAt: this.#focusedAt }),
    });
    this.desk.add(this.own.desk, "first");
    pulse.onChange(() => {
      log(pulse.isSilent ? "The window does not reply." : "The window replies again.");
      void this.#attempt(async () => {
        if (!pulse.isSilent) return this.review();
        await this.own.fallSilent();
        await this.neighbourhood?.leave();
        this.#reviewed.emit();
      });
    });
  }

  /** The storage of every editor and profile that has a window open. */
  storagePaths(): string[] {
    const others = this.neighbourhood?.members.map(({ storagePath }) => storagePath) ?? [];
    return [...new Set([this.parts.storagePath, ...others])];
  }

  /** For a window that has opened or gained the focus. It leaves the workspace with an owner that has work running. */
  takeOver(): Promise<void> {
    this.#wantsWorkspace = true;
    return this.#attempt(async () => {
      await this.#holdWorkspace();
      this.review();
    });
  }

  readonly review = (): void => {
    if (this.#isReviewDue) return;
    this.#isReviewDue = true;
    setTimeout(() => {
      void this.#attempt(async () => {
        this.#isReviewDue = false;
        if (!this.#lodging.pulse.isSilent) await this.#setRight();
      });
    }, REVIEW_AFTER_MS).unref();
  };

  stop(): Promise<void> {
    this.#isStopped = true;
    this.#watch.follow([]);
    return this.#inTurn(async () => {
      this.#watch.follow([]);
      await Promise.all([this.own.close(), this.neighbourhood?.leave()]);
    });
  }

  async #setRight(): Promise<void> {
    const { registry } = this.#lodging;
    await this.#holdWorkspace();
    const { Neighbourhood } = await import("./neighbours/neighbourhood");
    const { own, desk } = this;
    this.neighbourhood ??= new Neighbourhood({ ...this.parts, lodging: this.#lodging, own, desk });
    await this.neighbourhood.review();
    this.#reviewed.emit();
    await makePrivateFolder(registry.path);
    const sockets = [this.own.isOwner ? this.own.socket.folder : undefined, ...this.neighbourhood.socketFolders()];
    this.#watch.follow([registry.path, ...sockets.filter((folder) => folder !== undefined)]);
    this.#failures = 0;
  }

  async #holdWorkspace(): Promise<void> {
    const { own } = this;
    const { registry, pulse } = this.#lodging;
    if (this.#wantsWorkspace) this.#focusedAt = registry.nextTime("focusedAt");
    await own.mend();
    if (!own.isOwner) {
      const isRival = (entry: WindowEntry) =>
        entry.workspace === own.workspace && entry.id !== own.id && !entry.isCaretaker;
      const rival = (await registry.openWindows()).find(isRival);
      if (this.#wantsWorkspace ? !rival?.hasRuns : !rival && (await pulse.confirm())) await own.claim();
      else await own.withdraw();
    }
    this.#wantsWorkspace = false;
  }

  /** Runs one task at a time. A failure is never final: the review is tried again, and the person is told once. */
  #attempt(task: () => Promise<void>): Promise<void> {
    const { log, warn } = this.parts;
    return this.#inTurn(async () => (this.#isStopped ? undefined : task())).catch((error: unknown) => {
      if (this.#failures <= RETRY_MS.length) log("The window could not register or load.", { error });
      if (this.#failures === RETRY_MS.length)
        warn(`This window may miss questions, and keeps trying. ${messageOf(error)}`);
      clearTimeout(this.#retry);
      this.#retry = setTimeout(this.review, RETRY_MS[this.#failures++] ?? LAST_RETRY_MS).unref();
    });
  }
}
