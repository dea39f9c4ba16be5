import { text } from "node:stream/consumers";
import { askUserHome } from "../../base/home";
import { closedFor, RELOAD_MS } from "../../protocol/window-entry";
import { Registry } from "../../windows/registry";
import type { HookAdapter } from "./adapter";
import { sessionFlag } from "./session-flags";

/**
 * Serves one event of an agent's hooks. On any doubt or failure it prints nothing, and the terminal asks.
 * It runs for every prompt and turn, so it loads no more until it knows that there is something to do.
 */
export async function runHook(loadAdapter: () => Promise<HookAdapter>): Promise<void> {
  try {
    const input = await text(process.stdin);
    const windows = await new Registry(askUserHome()).windows();
    if (!windows.some((window) => closedFor(window) < RELOAD_MS)) return;
    const adapter = await loadAdapter();
    const event = await adapter.decode(input);
    const isOpen = windows.some((window) => window.closedAt === undefined);
    if (!event || !(isOpen || (event.type === "prompt" && adapter.waitsForReload))) return;
    if (event.type === "resumed" && sessionFlag(event.session, "notice").age() === undefined) return;

    const session = new (await import("./hook-session")).HookSession(adapter, event);
    if (event.type === "resumed") return await session.wentOn();
    if (event.type === "finished") return await session.finished(event.message);
    const verdict = await session.ask(event.prompt);
    const output = verdict && event.prompt.encode(verdict);
    if (output) console.log(JSON.stringify(output));
  } catch (error) {
    (await import("../bridge-log")).bridgeLog(askUserHome())("A hook stepped aside.", { error });
  }
}
