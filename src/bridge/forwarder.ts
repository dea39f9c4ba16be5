import { setTimeout as delay } from "node:timers/promises";
import { isOpenStatus } from "../decisions/lifecycle";
import { hasCode } from "../base/errors";
import { Refusal } from "../decisions/refusal";
import { withTimeLimit } from "../base/time-limit";
import { NOT_SERVING, type ToolCall, type ToolResult } from "../protocol/mcp";
import { RpcError } from "../protocol/rpc-lines";
import { ConnectionClosed } from "../protocol/peer";
import { Registry, type WindowEntry } from "../windows/registry";
import { chooseWindow, type Origin } from "../windows/routing";
import { CLIENT_FORM, Places } from "./places";
import { ProviderLink } from "./provider-link";
import type { Subject } from "./subject";

const PATIENCE = {
  /** How long a window that has just closed is taken to be reloading. */
  reloadMs: 20_000,
  /** How long a decision's own window may stay closed before its call fails. */
  closedMs: 60_000,
  /** How long past its wait a provider may take. It covers the provider's own check that its window is alive. */
  overdueMs: 4_000,
  /** The same for the Codex tools, which start Codex to check on it before their wait begins. */
  codexOverdueMs: 45_000,
  retryMs: 100,
};

/** Takes calls to the right window, and takes them there again after a reload or a crash. */
export class Forwarder {
  readonly places: Places;
  readonly #registry: Registry;
  readonly #links = new Map<string, ProviderLink>();
  readonly #closedSince = new Map<string, number>();

  constructor(
    home: string,
    private readonly origin: Origin,
  ) {
    this.places = new Places(home);
    this.#registry = new Registry(home);
  }

  /** Resolves with nothing if no editor is there to take the call. */
  async forward(call: ToolCall, subject: Subject): Promise<ToolResult | undefined> {
    const started = Date.now();
    const deadline = started + Math.min(subject.waitSeconds ?? Infinity, call.waitSeconds) * 1000;
    let workspace = this.places.find(call.caller.id, subject);
    let accepted: ToolResult | undefined;
    if (workspace === CLIENT_FORM) return undefined;

    for (;;) {
      const windows = await this.#registry.windows();
      const window = workspace
        ? windows.find((each) => each.workspace === workspace)
        : await this.#choose(windows, subject.directory);
      if (!window && !workspace) return undefined;

      if (window && window.closedAt === undefined) {
        const outcome = await this.#attempt(window, {
          ...(accepted && call.name === "ask_user" ? asAwait(call, accepted) : call),
          waitSeconds: Math.max(0, (deadline - Date.now()) / 1000),
          accepted: (result) => {
            accepted = this.note(call, subject, window.workspace, result);
            call.accepted(result);
          },
        });
        if (typeof outcome !== "string") return this.note(call, subject, window.workspace, outcome);
        // A call that may have been stored must not be asked anywhere else.
        if (outcome === "lost" || accepted) workspace = window.workspace;
        if (outcome === "lost" && !accepted && (call.name === "ask_user" || subject.id !== undefined)) {
          this.places.note(call.caller, subject, {
            id: subject.id,
            workspace: window.workspace,
            finished: call.name !== "ask_user",
          });
        }
      }

      const closedFor = workspace ? this.#closedFor(workspace, window) : 0;
      if (closedFor >= PATIENCE.closedMs) throw windowClosed(window);
      if (accepted && Date.now() >= deadline) return accepted;
      if (Date.now() >= Math.max(deadline, started + PATIENCE.reloadMs + PATIENCE.overdueMs)) {
        throw windowClosed(window);
      }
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
    while ((route = await this.#choose(windows.filter((window) => !silent.has(window))))) {
      await ask(route);
      if (results.has(route.workspace)) break;
      silent.add(route);
    }
    for (const window of windows)
      if (held.has(window.workspace) && window !== route && !silent.has(window)) await ask(window);
    return { route, results };
  }

  /** Remembers where the decision or job of a result is. */
  note(call: ToolCall, subject: Subject, workspace: string, result: ToolResult): ToolResult {
    const id = "job_id" in result ? result.job_id : result.decision_id;
    const finished = !isOpenStatus(result.status);
    if (typeof id === "string") this.places.note(call.caller, subject, { id, workspace, finished });
    this.#closedSince.delete(workspace);
    return result;
  }

  #choose(windows: WindowEntry[], directory?: string): Promise<WindowEntry | undefined> {
    const expected = windows.filter(({ closedAt = Date.now() }) => Date.now() - closedAt < PATIENCE.reloadMs);
    return chooseWindow(expected, directory === undefined ? this.origin : { directory });
  }

  #closedFor(workspace: string, window: WindowEntry | undefined): number {
    const since = window?.closedAt ?? this.#closedSince.get(workspace) ?? Date.now();
    this.#closedSince.set(workspace, since);
    return Date.now() - since;
  }

  /** "refused" means that the provider did not take the call. "lost" means that it may have. */
  async #attempt(window: WindowEntry, call: ToolCall): Promise<ToolResult | "refused" | "lost"> {
    const link =
      this.#links.get(window.socket) ?? new ProviderLink(window.socket, () => this.#links.delete(window.socket));
    this.#links.set(window.socket, link);
    try {
      await link.connected;
    } catch (error) {
      const isGone = hasCode(error, "ENOENT") || hasCode(error, "ECONNREFUSED");
      if (isGone) await this.#registry.markClosed(window).catch(() => {});
      return "refused";
    }
    const overdueMs = call.name.startsWith("codex_") ? PATIENCE.codexOverdueMs : PATIENCE.overdueMs;
    return withTimeLimit(call.waitSeconds + overdueMs / 1000, async (overdue) => {
      try {
        return await link.call({ ...call, signal: AbortSignal.any([call.signal, overdue]) });
      } catch (error) {
        if (error instanceof RpcError && error.code === NOT_SERVING) return "refused";
        if (error instanceof ConnectionClosed || overdue.aborted) return "lost";
        throw error;
      }
    });
  }
}

function asAwait(call: ToolCall, accepted: ToolResult): ToolCall {
  return { ...call, name: "await_decision", args: { decision_id: accepted.decision_id } };
}

function windowClosed(window: WindowEntry | undefined): Refusal {
  const name = window ? `The editor window "${window.name}"` : "The editor window that has this decision";
  return new Refusal(
    "window_closed",
    `${name} is closed or does not respond. What it took is kept, and is back when its folder is opened again.`,
  );
}
