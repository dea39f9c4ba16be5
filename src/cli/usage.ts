export const EXIT = { ok: 0, failure: 1, usage: 2, declined: 3, open: 4, cancelled: 5, replayed: 6 } as const;

export class UsageError extends Error {}

export function secondsFrom(flag: string | undefined): number | undefined {
  if (flag === undefined) return undefined;
  if (/^\d+(\.\d+)?$/.test(flag.trim())) return Number(flag);
  throw new UsageError(`--wait takes a number of seconds, such as 90, not "${flag}".`);
}
