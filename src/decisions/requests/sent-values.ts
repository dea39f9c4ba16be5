export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isBlank(value: unknown): boolean {
  if (typeof value === "string") return value.trim() === "";
  return value === null || value === undefined || (Array.isArray(value) && value.length === 0);
}

export function isSame(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

const ESCAPE_QUOTE_OR_NUMBER = /\\.|"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g;

/**
 * Parses JSON, but gives a number as a string where a double would change its digits: an option `3.10` must not become
 * "3.1", nor a 20-digit id end in zeros. A field that takes a number also takes it as a string.
 */
export function parseKeepingDigits(json: string, parsed: unknown = JSON.parse(json)): unknown {
  let isInString = false;
  const quoted = json.replace(ESCAPE_QUOTE_OR_NUMBER, (token) => {
    if (token === '"') isInString = !isInString;
    return isInString || token === '"' || String(Number(token)) === token ? token : `"${token}"`;
  });
  return quoted.length === json.length ? parsed : JSON.parse(quoted);
}
