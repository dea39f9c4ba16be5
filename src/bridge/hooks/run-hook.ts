import { text } from "node:stream/consumers";
import { askUserHome } from "../../base/home";
import { closedFor, RELOAD_MS, Terms } from "../../hub/terms";
import type { HookAdapter } from "./adapter";

/**
 * Serves one event of an agent's hooks. On any doubt or failure it prints nothing, and the terminal asks.
 * It runs for every prompt and turn, so it loads no more until it knows that there is something to do.
 */
export async function runHook(loadAdapter: () => Promise<HookAdapter>): Promise<void> {
  try {
    const input = await text(process.stdin);
    const hubs = Terms.ofAllMachines(askUserHome()).flatMap((terms) => terms.newest() ?? []);
    if (!hubs.some((term) => closedFor(term) < RELOAD_MS)) return;
    const adapter = await loadAdapter();
    const event = await adapter.decode(input);
    if (!event) return;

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
