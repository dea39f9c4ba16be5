import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { cache } from "../../scripts/paths.mjs";

/** Not under the system's temporary folder, where Codex refuses to put its helpers and its sandbox may write. */
export function createScratch() {
  mkdirSync(join(cache, "scratch"), { recursive: true });
  const path = realpathSync(mkdtempSync(join(cache, "scratch", "t")));
  return {
    path,
    folder(...names) {
      mkdirSync(join(path, ...names), { recursive: true });
      return join(path, ...names);
    },
    remove: () => rmSync(path, { recursive: true, force: true, maxRetries: 10 }),
  };
}
