/** A record is named `<time>-<caller and id>-<key>`, so one listing of the folder is the whole index. */
export function historyName(time: number, address: string, key: string): string {
  return `${String(time).padStart(15, "0")}-${address}-${key}`;
}

export function partsOf(name: string): { time: number; address: string; key: string } {
  const [time, address = "", key = ""] = name.split("-");
  return { time: Number(time), address, key };
}

// Old workspace state must not reopen a decision whose record is gone. These two say that it has ended.

/** An empty file with this suffix stands in for one deleted record. */
export const DELETED_SUFFIX = ".deleted";
/** Holds the time when history was last cleared. */
export const CLEARED_FILE = "cleared";
