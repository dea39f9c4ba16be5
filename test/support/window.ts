import { basename, join } from "node:path";
import { createLog } from "../../src/base/log";
import { WindowHost } from "../../src/windows/window-host";

export function memento() {
  const values = new Map();
  return { get: (key) => values.get(key), update: async (key, value) => void values.set(key, value), values };
}

/**
 * All of a window but the editor: the real host, journal, provider and links. It resolves with the host of the window's
 * own workspace. A test plays the person on its `inbox`, or on `allDesks` for every window's decisions.
 */
export async function openWindow({ home, folders, state = memento(), ping = async () => {}, ...more }) {
  const [warnings, logged] = [[], []];
  const window = new WindowHost({
    home,
    state,
    ping,
    storagePath: join(home, "storage"),
    identity: folders.join() || "no folder",
    describe: async () => ({ name: basename(folders[0] ?? "empty"), folders }),
    showsNotices: () => true,
    isFocused: () => false,
    showTerminal: async () => false,
    log: createLog((line) => logged.push(line)),
    warn: (message) => warnings.push(message),
    ...more,
  });
  await window.takeOver();
  return Object.assign(window.own, { window, warnings, logged, allDesks: window.desk, stop: () => window.stop() });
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
