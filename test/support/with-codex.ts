import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach } from "vitest";
import { isRunning } from "../../src/base/processes";
import { startModel } from "./model";
import { prepareCodex } from "./real-agents";
import { withWindows } from "./with-windows";

/** Adds the scripted model, and the real Codex pointed at it. */
export function withCodex() {
  const rig = withWindows();
  rig.configure = (options) => (rig.codex = prepareCodex(rig.userHome, rig.model, options));
  beforeEach(async () => {
    rig.model = await startModel();
    rig.afterTest(rig.model.stop);
    rig.configure();
  });
  return rig;
}

/** The Codex processes started from this HOME that are still there. */
export function runningCodexes(userHome) {
  const file = join(userHome, "codex.pids");
  return existsSync(file) ? readFileSync(file, "utf8").trim().split("\n").map(Number).filter(isRunning) : [];
}
