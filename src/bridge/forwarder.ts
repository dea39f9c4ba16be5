import { setTimeout as delay } from "node:timers/promises";
import { isOpenStatus } from "../decisions/lifecycle";
import { hasCode, messageOf } from "../base/errors";
import { Refusal } from "../decisions/refusal";
import { withTimeLimit } from "../base/time-limit";
import { NOT_SERVING, type ToolCall, type ToolResult } from "../protocol/mcp";
import { RpcError } from "../protocol/rpc-lines";
import { ConnectionClosed } from "../protocol/peer";
import { Registry, type WindowEntry } from "../windows/registry";
import { chooseWindow, type Origin } from "../windows/routing";
import { CLIENT_FORM, Places, type CutOffCall } from "./places";
import { ProviderLink } from "./provider-link";
import type { Subject } from "./subject";
import type { Log } from "../base/log";
import { isDecisionTool } from "../protocol/decision-calls";
import { closedFor, RELOAD_MS, SILENT_AFTER_MS } from "../protocol/window-entry";
import { bridgeLog } from "./bridge-log";
import { isHookCall } from "../protocol/hook-calls";

const PATIENCE = {
  /** How long a decision's own window may stay closed before its call fails. */
  closedMs: 60_000,
  /** How long past its wait a provider may take. */
  overdueMs: 4_000,
  /** The least that a provider gets. It covers a busy window, and the provider's own check for a lost one. */
  busyMs: SILENT_AFTER_MS + 8_000,
  /** The same for the Codex tools, which start Codex to check on it before their wait begins. */
  codexOverdueMs: 45_000,
  retryMs: 100,
};

/** Takes calls to the right window, and takes them there again after a reload or a crash. */
export class Forwarder {
  readonly #registry: Registry;
  readonly #log: Log;
  readonly #links = new Map<string, ProviderLink>();
  readonly #closedSince = new Map<string, number>();

  constructor(
    home: string,
    private readonly origin: Origin,
    readonly places = new Places(home),
  ) {
    this.#registry = new Registry(home);
    this.#log = bridgeLog(home);
  }

  /** Resolves with nothing if no editor is there to take the call. */
  async forward(call: ToolCall, subject: Subject): Promise<ToolResult | undefined> {
    const { cutOffCall, id } = this.places.cutOff(call.caller.id, subject) ?? {};
    if (!cutOffCall || subject.id !== undefined || id === undefined) return this.#forward(call, subject, cutOffCall);
    const result = await this.#forward(asAwait(call, { ok: true, decision_id: id }), { ...subject, id }, cutOffCall);
    return result?.ok === false && Object(result.error).code === "unknown_decision"
      ? this.#forward(call, subject)
      : result;
  }

  /** It goes on as the call that was `cutOff`, so that an answer which never arrived is not asked for again. */
  async #forward(call: ToolCall, subject: Subject, cutOff?: CutOffCall): Promise<ToolResult | undefined> {
    const [started, firstSentAt] = [performance.now(), Date.now()];
    const deadline = started + Math.min(subject.waitSeconds ?? Infinity, call.waitSeconds) * 1000;
    let workspace = this.places.find(call.caller.id, subject);
    let accepted: ToolResult | undefined;
    // A window that took long to be found silent must leave a turn for the next one.
    let triesPastIt = 0;
    if (workspace === CLIENT_FORM) return undefined;

    for (;;) {
      const window = await this.#windowFor(workspace, subject, call.signal);
      if (!window && !workspace) return undefined;
      if (subject.isImpatient && !accepted && (!window || window.closedAt !== undefined)) return undefined;

      if (window && window.closedAt === undefined) {
        const outcome = await this.#attempt(window, {
          ...(accepted && subject.contentHash !== undefined ? asAwait(call, accepted) : call),
          ...cutOff,
          waitSeconds: Math.max(0, (deadline - performance.now()) / 1000),
          accepted: (result) => {
            accepted = this.note(call, subject, window.workspace, result, cutOff);
            call.accepted(result);
          },
        });
        if (typeof outcome !== "string") return this.note(call, subject, window.workspace, outcome);
        // A call that may have been stored must not be asked anywhere else.
        if (outcome === "lost" || accepted) {
          workspace = window.workspace;
          if (isDecisionTool(call.name)) cutOff ??= { id: call.id, firstSentAt };
          this.#noteCutOff(call, subject, { workspace, cutOffCall: cutOff }, accepted);
        }
      }

      if (workspace && this.#closedFor(workspace, window) >= PATIENCE.closedMs) throw this.#windowClosed(window);
      if (accepted && performance.now() >= deadline) return accepted;
      const lastTry = Math.max(deadline, started + RELOAD_MS + PATIENCE.overdueMs);
      if (performance.now() >= lastTry && ++triesPastIt > 1) throw this.#windowClosed(window);
      await delay(PATIENCE.retryMs, undefined, { signal: call.signal });
    }
  }

  /** Asks the window that new decisions would go to, and each that holds one of the caller's. It waits for none. */
  async survey(call: ToolCall): Promise<{ route?: WindowEntry; results: Map<string, ToolResult> }> {
    const results = new Map<string, ToolResult>();
    const ask = async (window: WindowEntry) => {
      const outcome = await this.#attempt(window, { ...call, waitSeconds: 0 });
      if (typeof outcome !== "string") results.set(window.workspace, outcome);
    };
    const windows = await this.#registry.openWindows();
    const held = new Set(this.places.of(call.caller.id).map(({ workspace }) => workspace));
    const silent = new Set<WindowEntry>();
    let route: WindowEntry | undefined;
    while ((route = this.#choose(windows.filter((window) => !silent.has(window))))) {
      await ask(route);
      if (results.has(route.workspace)) break;
      silent.add(route);
    }
    for (const window of windows)
      if (held.has(window.workspace) && window !== route && !silent.has(window)) await ask(window);
    return { route, results };
  }

  close(): void {
    for (const link of this.#links.values()) link.close();
  }

  /** Remembers where the decision or job of a result is. A call stays cut off until a result has come for it. */
  note(call: ToolCall, subject: Subject, workspace: string, result: ToolResult, cutOffCall?: CutOffCall): ToolResult {
    const id = "job_id" in result ? result.job_id : result.decision_id;
    const finished = !isOpenStatus(result.status);
    if (typeof id === "string") this.places.note(call.caller, subject, { id, workspace, finished, cutOffCall });
    this.#closedSince.delete(workspace);
    return result;
  }

  #noteCutOff(
    call: ToolCall,
    subject: Subject,
    where: { workspace: string; cutOffCall?: CutOffCall },
    accepted?: ToolResult,
  ): void {
    const id = typeof accepted?.decision_id === "string" ? accepted.decision_id : subject.id;
    const isAsking = subject.contentHash !== undefined;
    if (id === undefined && !isAsking) return;
    this.places.note(call.caller, subject, { ...where, id, finished: !accepted && !isAsking });
  }

  /** The host of the workspace that has the call's decision, or else the window for a new one. */
  async #windowFor(
    workspace: string | undefined,
    subject: Subject,
    signal: AbortSignal,
  ): Promise<WindowEntry | undefined> {
    const windows = await this.#windows(signal);
    if (workspace) return windows.find((each) => each.workspace === workspace);
    return this.#choose(
      windows.filter(({ closedAt }) => !subject.isImpatient || closedAt === undefined),
      subject.directory,
    );
  }

  #choose(windows: WindowEntry[], directory?: string): WindowEntry | undefined {
    const expected = windows.filter((window) => closedFor(window) < RELOAD_MS);
    return chooseWindow(expected, directory === undefined ? this.origin : { directory });
  }

  #closedFor(workspace: string, window: WindowEntry | undefined): number {
    const now = performance.now();
    const since = window?.closedAt === undefined ? (this.#closedSince.get(workspace) ?? now) : now - closedFor(window);
    this.#closedSince.set(workspace, since);
    return now - since;
  }

  /** A registry that cannot be read for a moment does not mean that no window is open. */
  async #windows(signal: AbortSignal, triesLeft = 30): Promise<WindowEntry[]> {
    try {
      return await this.#registry.windows();
    } catch (error) {
      if (triesLeft > 0)
        return delay(PATIENCE.retryMs, undefined, { signal }).then(() => this.#windows(signal, triesLeft - 1));
      this.#log("The registry could not be read.", { error });
      throw new Refusal("storage_failed", `The list of editor windows could not be read: ${messageOf(error)}`);
    }
  }

  #windowClosed(window: WindowEntry | undefined): Refusal {
    this.#log("A call gave up on a closed window.", { window });
    const name = window ? `The editor window "${window.name}"` : "The editor window that has this decision";
    return new Refusal(
      "window_closed",
      `${name} is closed or does not respond. What it took is kept, and is back when the editor is opened again.`,
    );
  }

  /** "refused" means that the provider did not take the call. "lost" means that it may have. */
  async #attempt(window: WindowEntry, call: ToolCall): Promise<ToolResult | "refused" | "lost"> {
    const link =
      this.#links.get(window.socket) ?? new ProviderLink(window.socket, () => this.#links.delete(window.socket));
    this.#links.set(window.socket, link);
    try {
      await link.connected;
    } catch (error) {
      this.#log("A window's socket could not be reached.", { window, error });
      if (hasCode(error, "ENOENT", "ECONNREFUSED")) await this.#registry.markClosed(window).catch(() => {});
      return "refused";
    }
    const overdueMs = isDecisionTool(call.name) || isHookCall(call.name) ? PATIENCE.overdueMs : PATIENCE.codexOverdueMs;
    return withTimeLimit(Math.max(call.waitSeconds * 1000 + overdueMs, PATIENCE.busyMs) / 1000, async (overdue) => {
      try {
        return await link.call({ ...call, signal: AbortSignal.any([call.signal, overdue]) });
      } catch (error) {
        if (error instanceof RpcError && error.code === NOT_SERVING) return "refused";
        if (!(error instanceof ConnectionClosed) && !overdue.aborted) throw error;
        this.#log(overdue.aborted ? "A window did not reply in time." : "A window hung up on a call.", { window });
        return "lost";
      }
    });
  }
}

function asAwait(call: ToolCall, accepted: ToolResult): ToolCall {
  return { ...call, name: "await_decision", args: { decision_id: accepted.decision_id } };
}
