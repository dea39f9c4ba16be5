import { existsSync, mkdirSync, mkdtempSync, readdirSync, readlinkSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { cache } from "../../scripts/paths.mjs";
import { contains } from "../../src/base/paths";
import { until } from "./until";

/** Not under the system's temporary folder, where Codex refuses to put its helpers and its sandbox may write. */
export function createScratch() {
  mkdirSync(join(cache, "scratch"), { recursive: true });
  const path = realpathSync(mkdtempSync(join(cache, "scratch", "t")));
  const remove = () => rmSync(path, { recursive: true, force: true });
  return {
    path,
    folder(...names) {
      mkdirSync(join(path, ...names), { recursive: true });
      return join(path, ...names);
    },
    remove,
    /** An agent, its hooks and its bridge outlive their terminal for a moment, and write to their HOME as they end. */
    removeOnceLeft: () => until(() => !isWorkedIn(path), `the programs in ${path} to end`).then(remove),
  };
}

/** Only Linux tells in which folder each process works. */
function isWorkedIn(folder) {
  const pids = existsSync("/proc") ? readdirSync("/proc").filter(Number) : [];
  return pids.some((pid) => {
    try {
      return contains(folder, readlinkSync(`/proc/${pid}/cwd`));
    } catch {
      return false;
    }
  });
}
