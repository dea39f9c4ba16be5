import type { Subscription } from "../base/emitter";
import { askUserHome } from "../base/home";
import type { Log } from "../base/log";
import type { WindowClient } from "../hub/client/window-client";

/** For as long as this window is the hub, it follows the agents that have a daemon. So each is followed once. */
export function watchAgents(window: WindowClient, log: Log): Subscription {
  let watching: AbortController | undefined;
  const start = async (signal: AbortSignal) => {
    const { AGENTS } = await import("../agents/agents");
    await Promise.all(AGENTS.flatMap(({ watch }) => watch?.(askUserHome(), log, signal) ?? []));
  };
  const stop = () => {
    watching?.abort();
    watching = undefined;
  };
  const changes = window.onWindowsChange(() => {
    if (!window.isHub) return stop();
    if (watching) return;
    watching = new AbortController();
    start(watching.signal).catch((error: unknown) => log("An agent's daemon could not be followed.", { error }));
  });
  return {
    dispose: () => {
      changes.dispose();
      stop();
    },
  };
}
