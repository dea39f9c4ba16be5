// Who may speak to the server at all, before any credential is looked at.
import { EMPTY_STYLE_HASH } from "../../page/style-policy";
import { INLINE_SCRIPT_HASH } from "./page-files";

// Any port: a forwarded one need not have our number.
const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/;

/** A foreign `Host` is a site whose name was pointed at this machine, and a foreign `Origin` is a script of another. */
export function isOwnRequest(host: string | undefined, origin: string | undefined, published?: URL): boolean {
  const name = host?.toLowerCase() ?? "";
  const isLoopback = LOOPBACK.test(name);
  if (!isLoopback && name !== published?.host) return false;
  return origin === undefined || origin === published?.origin || (isLoopback && origin === `http://${name}`);
}

const GUESSES = { most: 10, withinMs: 60_000 };

/** Counts wrong secrets from all senders together, because behind a tunnel all have the same address. */
export class Guesses {
  #times: number[] = [];

  get areTooMany(): boolean {
    this.#times = this.#times.filter((time) => performance.now() - time < GUESSES.withinMs);
    return this.#times.length >= GUESSES.most;
  }

  /** Returns the status for a wrong secret. A 401 would make a browser forget its password for a proxy. */
  count(): 403 | 429 {
    if (this.areTooMany) return 429;
    this.#times.push(performance.now());
    return 403;
  }
}

export const HEADERS = {
  "content-security-policy": `default-src 'none'; script-src 'self' ${INLINE_SCRIPT_HASH}; style-src 'self' ${EMPTY_STYLE_HASH}; img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'`,
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
};
