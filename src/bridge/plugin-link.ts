import { askUserHome } from "../base/home";
import type { Log } from "../base/log";
import { Peer } from "../protocol/peer";
import type { Params } from "../protocol/rpc-lines";
import { bridgeLog } from "./bridge-log";
import { SessionLink, type Steering } from "./session-link";

/** What an adapter is given to serve the plugin that has started this process. */
export interface PluginHost {
  home: string;
  log: Log;
  link: Pick<SessionLink, "report" | "steer">;
  /** Has the plugin call its agent. Rejects with the agent's error. */
  call(this: void, method: string, params?: object): Promise<unknown>;
}

export interface PluginAdapter extends Steering {
  /** The plugin passes on an event of its agent, unchecked. Events come in their order. */
  onEvent(name: string, event: Params): unknown;
  /** The agent has quit or been killed. The process ends when this resolves. */
  onClose?(): unknown;
}

/**
 * Serves an agent's plugin until the agent ends. A plugin runs inside its agent, where a fault of ours could do harm,
 * so it only passes on events and calls, as JSON-RPC lines. All that needs thought happens here, in its child process.
 */
export async function runPluginLink(createAdapter: (host: PluginHost) => PluginAdapter): Promise<void> {
  const home = askUserHome();
  const log = bridgeLog(home);
  const steering: Steering = {
    deliver: (caller, text) => adapter.deliver(caller, text),
    interrupt: (caller) => adapter.interrupt(caller),
  };
  const link = new SessionLink(home, steering, log);
  const peer = new Peer(process.stdin, process.stdout, {
    log,
    onNotification: (name, event) => adapter.onEvent(name, event),
  });
  const adapter = createAdapter({ home, log, link, call: (method, params) => peer.request(method, params) });
  const signalled = new Promise((resolve) => {
    for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, resolve);
  });
  // Ctrl+C in the terminal reaches the agent's children too, and the agent may well go on.
  process.on("SIGINT", () => {});
  await Promise.race([peer.closed, signalled]);
  await adapter.onClose?.();
  link.close();
}
