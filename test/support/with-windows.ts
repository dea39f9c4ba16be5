import { join } from "node:path";
import { afterEach, beforeEach } from "vitest";
import { connectAgent } from "../../scripts/mcp-client.mjs";
import { createScratch } from "./scratch";
import { openWindow } from "./window";

/** Gives each test a scratch HOME, in which it opens editorless windows and starts bridges. */
export function withWindows() {
  const rig = {};
  let closers;
  beforeEach(() => {
    closers = [];
    rig.scratch = createScratch();
    rig.userHome = rig.scratch.folder("user");
    rig.home = join(rig.userHome, ".ask-user");
    rig.project = rig.scratch.folder("project");
  });
  afterEach(async () => {
    for (const close of closers.reverse()) await close();
    await rig.scratch.removeOnceLeft();
  });
  rig.afterTest = (close) => closers.push(close);
  rig.window = async (options) => {
    const window = await openWindow({ home: rig.home, folders: [rig.project], ...options });
    closers.push(() => window.stop());
    return window;
  };
  rig.agent = async (options) => {
    const agent = await connectAgent({ home: rig.home, cwd: rig.project, ...options });
    closers.push(agent.close);
    return agent;
  };
  return rig;
}
