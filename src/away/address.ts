import { unlessItFails } from "../base/errors";

/** A web address as people type it into a setting: the scheme may be missing. The error never quotes it. */
export function readAddress(typed: string, setting: string): URL {
  const text = typed.trim().replace(/^(["'<])(.*)["'>]$/, "$2");
  const hasScheme = /^[a-z][a-z\d+.-]*:\/\//i.test(text);
  const whole = hasScheme ? text : `${/^(localhost|127\.0\.0\.1)[:/]/i.test(text) ? "http" : "https"}://${text}`;
  const url = URL.canParse(whole) && !/\s/.test(whole) ? new URL(whole) : undefined;
  if (url?.protocol === "https:" || url?.protocol === "http:") return url;
  throw new Error(`${setting} must be a web address that begins with https:// or http://.`);
}

/** Where a phone finds the page. It ends in a slash, because the page loads its parts from beside itself. */
export function readPublicAddress(typed: string): URL {
  const { origin, pathname } = readAddress(typed, "askUser.away.publicUrl");
  return new URL(origin + pathname.replace(/\/*$/, "/"));
}

/** For those who can do without one. The pairing panel is where a wrong address is explained. */
export function publicAddressIfValid(typed: string | undefined): URL | undefined {
  return typed === undefined ? undefined : unlessItFails(() => readPublicAddress(typed));
}
