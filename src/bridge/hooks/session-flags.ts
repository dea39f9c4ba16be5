import { statSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { nameFor } from "../../base/digest";
import { askUserHome } from "../../base/home";

/**
 * An empty file by which one run of a hook tells the next something of their conversation: that it may have a notice,
 * or that the person has just answered it in the editor. It lies among the callers' files, and is swept with them.
 */
export function sessionFlag(session: string, name: "notice" | "answered") {
  const path = join(askUserHome(), "callers", `${nameFor(session)}.${name}`);
  return {
    set: () => writeFile(path, "", { mode: 0o600 }),
    clear: () => rm(path, { force: true }),
    /** The milliseconds since it was last set, if it is. */
    age: (): number | undefined => {
      const stats = statSync(path, { throwIfNoEntry: false });
      return stats && Date.now() - stats.mtimeMs;
    },
  };
}
