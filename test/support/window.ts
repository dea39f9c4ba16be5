import { basename, join } from "node:path";
import { serveConnection } from "../../src/windows/provider/provider";
import { WorkspaceHost } from "../../src/windows/workspace-host";

export function memento() {
  const values = new Map();
  return { get: (key) => values.get(key), update: async (key, value) => void values.set(key, value), values };
}

/** All of a window but the editor: the real host, journal and provider. A test plays the person on its inbox. */
export async function openWindow({ home, folders, state = memento(), ping = async () => {}, serveCodexCall }) {
  const warnings = [];
  const host = new WorkspaceHost({
    home,
    state,
    ping,
    storagePath: join(home, "storage"),
    identity: folders.join() || "no folder",
    describe: async () => ({ name: basename(folders[0] ?? "empty"), folders }),
    serve: (socket) => serveConnection(socket, { window: host, serveCodexCall }),
    warn: (message) => warnings.push(message),
  });
  await host.start();
  return Object.assign(host, { warnings });
}

/** Resolves with the first open decision that matches, once there is one. */
export function arrival(inbox, matches = () => true) {
  return new Promise((resolve) => {
    const check = () => {
      const decision = inbox.open().find(matches);
      if (!decision) return;
      subscription.dispose();
      // Not in the same instant: no person is faster than the caller that goes on to wait.
      setImmediate(resolve, decision);
    };
    const subscription = inbox.onChange(check);
    check();
  });
}

export const picks = (...picked) => [{ picked, text: "" }];
export const types = (text) => [{ picked: [], text }];
