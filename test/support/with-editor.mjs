import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach } from "vitest";
import { root } from "../../scripts/paths.mjs";
import { Editor } from "./editor.mjs";

/** One editor for a file of tests. Each test gets an `agent`, and leaves no decision of its own behind. */
export function withEditor(optionsFor = () => ({})) {
  const rig = { editor: new Editor() };
  beforeAll(async () => {
    await rig.editor.start(await optionsFor(rig.editor));
    rig.window = await rig.editor.open();
  });
  beforeEach(async () => {
    rig.agent = await rig.editor.agent(rig.window.folder);
  });
  afterEach(async ({ task }) => {
    if (task.result?.state === "fail") await keepScreenshots(rig.editor, task.name);
    const { decisions = [] } = await rig.agent.call("decision_status");
    for (const { decision_id } of decisions) await rig.agent.call("withdraw_decision", { decision_id });
    await rig.agent.close();
  });
  afterAll(() => rig.editor.stop());
  return rig;
}

async function keepScreenshots(editor, name) {
  const folder = join(root, ".scratch", "failures");
  mkdirSync(folder, { recursive: true });
  for (const [index, page] of editor.browser.pages().slice(1).entries()) {
    await page
      .screenshot({ path: join(folder, `${name.replace(/\W+/g, "-").slice(0, 40)}-${index}.png`) })
      .catch(() => {});
  }
}

export async function statusOf(agent, decision_id) {
  return (await agent.call("await_decision", { decision_id, wait_seconds: 0 })).status;
}
