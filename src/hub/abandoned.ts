import { fateOf } from "../base/processes";
import { WindowClosed } from "../decisions/asker";
import type { Inbox } from "../decisions/inbox";
import type { Decision } from "../decisions/lifecycle";

const CHECK_EVERY_MS = 250;
/** A hook in a container has no process that we can see, so only its long absence says that it has gone. */
const UNATTENDED_CHECKS = 60_000 / CHECK_EVERY_MS;
const HOOK_GONE = "The agent no longer waits here. It was interrupted, has ended, or asks in its terminal.";

/**
 * A hook's prompt, and a transient caller's question, end with the process that waits for them, which can be killed
 * without a word. Being disconnected is not enough, as that also happens on a slow machine and when the hub changes.
 */
export function cancelAbandoned(inbox: Inbox, closing: AbortSignal): void {
  let checksByKey = new Map<string, number>();
  let timer: NodeJS.Timeout | undefined;

  const unattended = () =>
    inbox.open().filter(({ key, fromHook, caller }) => (fromHook || caller.transient) && !inbox.isWaitedFor(key));
  const isAbandoned = ({ key, fromHook, caller: { waiterPid: pid, pidSpace } }: Decision) =>
    pid === undefined ||
    fateOf({ pid, pidSpace }) === "gone" ||
    (fromHook && (checksByKey.get(key) ?? 0) > UNATTENDED_CHECKS);

  const check = async () => {
    checksByKey = new Map(unattended().map(({ key }) => [key, (checksByKey.get(key) ?? 0) + 1]));
    for (const { key, fromHook } of unattended().filter(isAbandoned)) {
      // If the save fails, the next check tries again.
      await inbox.cancel(key, fromHook ? HOOK_GONE : new WindowClosed().message).catch(() => {});
    }
    timer = undefined;
    schedule();
  };
  const schedule = () => {
    if (closing.aborted || unattended().length === 0) return;
    timer ??= setTimeout(() => void check(), CHECK_EVERY_MS).unref();
  };
  inbox.onChange(schedule);
}
