import { setTimeout as delay } from "node:timers/promises";
import type { Log } from "../base/log";
import { realPathOf } from "../base/paths";
import { withTimeLimit } from "../base/time-limit";
import { isOpenStatus } from "../decisions/lifecycle";
import type { Subject } from "../decisions/lookup";
import { Refusal } from "../decisions/refusal";
import { ELECTION_MS, RELOAD_MS } from "../hub/terms";
import { OtherVersion } from "../protocol/channel";
import type { Origin } from "../protocol/hub-messages";
import type { ToolCall, ToolResult } from "../protocol/mcp";
import { ConnectionClosed } from "../protocol/peer";
import { bridgeLog } from "./bridge-log";
import { HubConnection } from "./hub-connection";
import { entryFor, type Unfinished } from "./unfinished";

/** How long the editor may stay closed before a call for a decision that it holds fails. */
const CLOSED_MS = 60_000;
/** How long past its wait the hub may take, and the least that it gets, which covers replacing a frozen hub. */
const OVERDUE_MS = 4_000;
const BUSY_MS = 28_000;
const RETRY_MS = 50;

export interface ForwardOptions extends Subject {
  waitSeconds?: number;
  /** How long after the editor has closed a new call still waits for it to come back. */
  reloadMs?: number;
  overdueMs?: number;
}

/** Takes calls to the hub, and takes them to the next hub if the connection is lost. */
export class Forwarder {
  readonly hub: HubConnection;
  readonly #origin: Origin;
  readonly #log: Log;
  readonly #unfinished = new Set<Unfinished>();

  constructor(home: string, directory: string, workspace?: string) {
    this.#log = bridgeLog(home);
    this.hub = new HubConnection(home, this.#log);
    const named = workspace === undefined ? undefined : { workspace, path: realPathOf(workspace) };
    this.#origin = { named, directory: realPathOf(directory) };
  }

  /** The ids of a caller's decisions that the editor holds. */
  unfinishedOf(callerId: string): string[] {
    return [...this.#unfinished].flatMap((entry) => (entry.callerId === callerId && entry.id) || []);
  }

  /** Resolves with nothing if no editor is there to take the call. */
  async forward(call: ToolCall, options: ForwardOptions): Promise<ToolResult | undefined> {
    const { waitSeconds = Infinity, reloadMs = RELOAD_MS, overdueMs = OVERDUE_MS } = options;
    const [startedAt, firstSentAt] = [performance.now(), Date.now()];
    const deadline = startedAt + Math.min(waitSeconds, call.waitSeconds) * 1000;
    const lastTry = Math.max(deadline + overdueMs, startedAt + BUSY_MS);
    const entry = entryFor(this.#unfinished, call.caller.id, options);
    let accepted: ToolResult | undefined;
    let wasLost = false;

    for (;;) {
      const isAsked = call.name === "ask_user" && accepted !== undefined;
      const outcome = await this.#attempt(lastTry, {
        ...call,
        ...(isAsked && { name: "await_decision", args: { decision_id: entry.id } }),
        ...entry.lostCall,
        waitSeconds: Math.max(0, (deadline - performance.now()) / 1000),
        accepted: (result) => {
          this.#note(entry, (accepted = result));
          call.accepted(result);
        },
      });
      if (typeof outcome === "object") {
        if (outcome.ok) this.#note(Object.assign(entry, { lostCall: undefined }), outcome);
        return outcome;
      }
      if (outcome === "lost") {
        wasLost = true;
        entry.lostCall ??= { id: call.id, firstSentAt };
        if (entry.id ?? entry.request) this.#unfinished.add(entry);
      }
      const now = performance.now();
      // What the editor may have stored must not be asked anywhere else.
      const isInEditor = wasLost || this.#unfinished.has(entry);
      if (!isInEditor && Math.max(this.hub.closedFor(), now - startedAt) >= reloadMs) return undefined;
      if (accepted && now >= deadline) return accepted;
      if (now >= lastTry || (this.hub.closedFor() >= CLOSED_MS && now - startedAt > OVERDUE_MS))
        throw this.windowClosed();
      await delay(RETRY_MS, undefined, { signal: call.signal });
    }
  }

  /** For `decision_status`, which waits for no editor. Resolves with nothing if none replies. */
  async survey(call: ToolCall): Promise<ToolResult | undefined> {
    return this.forward(call, { waitSeconds: 0, reloadMs: ELECTION_MS }).catch((error: unknown) => {
      if (error instanceof Refusal && error.code === "window_closed") return undefined;
      throw error;
    });
  }

  windowClosed(): Refusal {
    this.#log("A call gave up on a closed editor.");
    const message =
      "The editor is closed or does not respond. What it took is kept, and is back when it is opened again.";
    return new Refusal("window_closed", message);
  }

  #note(entry: Unfinished, { decision_id: id, status }: ToolResult): void {
    if (typeof id !== "string") return;
    entry.id = id;
    if (isOpenStatus(status)) this.#unfinished.add(entry);
    else this.#unfinished.delete(entry);
  }

  /** "lost" means that the hub may have taken the call. With nothing, there was no hub. */
  #attempt(until: number, { signal, accepted, ...call }: ToolCall): Promise<ToolResult | "lost" | undefined> {
    return withTimeLimit((until - performance.now()) / 1000, async (overdue) => {
      const context = { signal: AbortSignal.any([signal, overdue]), progress: accepted };
      try {
        return await this.hub.use((hub) => hub.request("call", { ...call, origin: this.#origin }, context));
      } catch (error) {
        if (error instanceof OtherVersion) throw new Refusal("no_form_available", error.message);
        if (!(error instanceof ConnectionClosed) && !overdue.aborted) throw error;
        this.#log(overdue.aborted ? "The hub did not reply in time." : "The hub hung up on a call.");
        return "lost";
      }
    });
  }
}
