import type { Subscription } from "../base/emitter";

const TICK_MS = 4_000;
const SILENT_TICKS = 5;

/**
 * Tells when this extension host has lost its window, as after a browser crash, and when it has it back.
 * `ping` is a round trip to the window: a busy one replies late, and a lost one never.
 */
export function watchLiveness(ping: () => PromiseLike<unknown>, onChange: (isAlive: boolean) => void): Subscription {
  // Counted in ticks, so that the time for which this host itself was blocked or asleep is not held against the window.
  let ticks: number | undefined;
  const replied = () => {
    if (ticks !== undefined && ticks >= SILENT_TICKS) onChange(true);
    ticks = undefined;
  };
  const timer = setInterval(() => {
    if (ticks === undefined) {
      ticks = 0;
      ping().then(replied, replied);
    } else if (++ticks === SILENT_TICKS) onChange(false);
  }, TICK_MS);
  return { dispose: () => clearInterval(timer) };
}
