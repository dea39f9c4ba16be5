import { setTimeout as delay } from "node:timers/promises";

/** Resolves with the condition's first truthy value. */
export async function until(condition, what, limitMs = 60_000) {
  for (const deadline = Date.now() + limitMs; Date.now() < deadline; await delay(25)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}
