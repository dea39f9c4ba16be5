import { appendFileSync, existsSync, readFileSync } from "node:fs";

/** A file that several processes append to. A kill cannot take back what was noted. */
export function ledgerAt(path) {
  return {
    note: (entry) => appendFileSync(path, `${JSON.stringify(entry)}\n`),
    read: () =>
      existsSync(path)
        ? readFileSync(path, "utf8")
            .trim()
            .split("\n")
            .map((line) => JSON.parse(line))
        : [],
  };
}
