import type { Inbox } from "./inbox";

/** Long enough for a hook to come back after the window has reloaded. */
const GRACE_MS = 3_000;

/** An agent can kill its hook with no signal, so a prompt ends once nothing has waited for it for a while. */
export function endAbandonedPrompts(inbox: Inbox): void {
  const timers = new Map<string, NodeJS.Timeout>();
  const review = () => {
    const abandoned = inbox.open().filter(({ key, fromHook }) => fromHook && !inbox.isWaitedFor(key));
    for (const [key, timer] of timers) {
      if (abandoned.some((decision) => decision.key === key)) continue;
      clearTimeout(timer);
      timers.delete(key);
    }
    for (const { key } of abandoned.filter((decision) => !timers.has(decision.key))) {
      const end = () =>
        inbox
          .cancel(key, "The agent no longer waits here. It was interrupted, has ended, or asks in its terminal.")
          .catch(() => timers.get(key)?.refresh());
      timers.set(key, setTimeout(() => void end(), GRACE_MS).unref());
    }
  };
  inbox.onChange(review);
}
