import { callerOf } from "../../../bridge/clients";
import type { Caller } from "../../../decisions/caller";
import type { Following } from "./following";
import { ThreadRequests, type Asker } from "./thread-requests";
import { ThreadSession } from "./thread-session";
import { ThreadSteering } from "./thread-steering";
import { readThread, type Thread } from "./threads";

/** How long to wait before each further look at a thread whose history lags behind its status. */
const RETRY_MS = [30, 60, 120, 250, 500, 1_000, 2_000, 4_000, 8_000];

interface ThreadEvents {
  /** It can be steered now, has become idle, or is no longer loaded. */
  onChange(thread: FollowedThread): void;
  onFault(error: unknown): void;
}

/** One thread of the daemon. A notification only says when to look, so none that is missed or late can mislead. */
export class FollowedThread {
  /** Only a person's own conversation is a session. */
  session: ThreadSession | undefined;
  /** Nothing for a thread that has nobody to ask. */
  requests: ThreadRequests | undefined;
  readonly steering: ThreadSteering;
  isLoaded = true;
  #isIdentified = false;
  #looking: Promise<void> | undefined;
  #isStale = false;
  #retry: NodeJS.Timeout | undefined;

  constructor(
    private readonly parts: Following,
    readonly id: string,
    private readonly events: ThreadEvents,
    private readonly loadedAt?: number,
  ) {
    this.steering = new ThreadSteering(parts.daemon, id);
  }

  /** Resolves when all that has happened until now is reported. It never rejects. */
  refresh(tries = 0): Promise<void> {
    this.#isStale = true;
    return (this.#looking ??= this.#lookUntilFresh(tries).catch((error: unknown) => this.events.onFault(error)));
  }

  stop(): void {
    clearTimeout(this.#retry);
  }

  async #lookUntilFresh(tries: number): Promise<void> {
    this.#isStale = false;
    this.stop();
    const wait = RETRY_MS[tries];
    const isClear = await this.#look(wait === undefined);
    if (this.#isStale) return this.#lookUntilFresh(0);
    if (!isClear && wait !== undefined) this.#retry = setTimeout(() => void this.refresh(tries + 1), wait).unref();
    this.#looking = undefined;
    this.events.onChange(this);
  }

  async #look(isLastTry: boolean): Promise<boolean> {
    const thread = await readThread(this.parts.daemon, this.id);
    this.isLoaded = thread !== undefined && thread.status.type !== "notLoaded";
    if (!thread) {
      this.requests?.settleAll("died");
      this.session?.enter("ended");
      return true;
    }
    if (!this.#isIdentified) await this.#identify(thread);
    await this.requests?.update(thread);
    return (await this.session?.update(thread, isLastTry)) ?? true;
  }

  async #identify(thread: Thread): Promise<void> {
    const asker = await this.#askerOf(thread);
    this.#isIdentified = true;
    if (!asker) return;
    this.requests = new ThreadRequests(this.parts, this.id, asker);
    if (asker.subagent === undefined) this.session = new ThreadSession(this.parts, asker.caller, this.loadedAt);
  }

  /** Codex makes titles in ephemeral threads, and has others of its own, such as for its memories. */
  async #askerOf(thread: Thread): Promise<Asker | undefined> {
    const { parentThreadId, source } = thread;
    if (parentThreadId) {
      const parent = await readThread(this.parts.daemon, parentThreadId);
      const asker = parent && (await this.#askerOf(parent));
      return asker && { ...asker, subagent: thread.agentNickname || thread.agentRole || "unnamed" };
    }
    const isCodexOwn = thread.ephemeral || (typeof source === "object" && source !== null && "subAgent" in source);
    return isCodexOwn || source === "exec" ? undefined : { caller: this.#callerOf(thread) };
  }

  /** No process is the session's own: the daemon serves them all, and does not name their terminals. */
  #callerOf({ id, cwd }: Thread): Caller {
    return { ...callerOf({ ...this.parts.traits, isInDaemon: () => true }, cwd, id), pid: undefined };
  }
}
