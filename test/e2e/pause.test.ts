import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { withEditor } from "../support/editor/with-editor";
import { agentCaller, playSession } from "../support/played-sessions";

// So that only a notification can tell of a question.
const rig = withEditor(() => ({ settings: { "askUser.autoOpen": false } }));

test("the status bar and the badge count agents, and a pause holds a notification back until it ends", async () => {
  const { editor, window, agent } = rig;
  const badge = window.page.locator('.activitybar .action-item:has([aria-label^="Ask User"]) .badge-content:visible');
  const pause = window.page.locator('[id="ask-user.ask-user.pause"]');
  const standsOut = async () => (await window.statusBar.getAttribute("class")).includes("warning-kind");
  for (const [id, event] of ["working", "working", "waiting", "finished", "failed"].entries())
    playSession(editor.home, agentCaller(`a${id}`, { folder: window.folder })).report(event);
  await window.statusBar.getByText("1 waiting · 1 failed · 1 finished · 2 working").waitFor();
  await expect.poll(() => badge.textContent()).toBe("3");
  expect(await standsOut()).toBe(true);

  await window.command("Ask User: Pause");
  await window.row("1 hour").waitFor();
  await editor.keepPicture(window, "pause");
  await window.row("1 hour").click();
  await pause.getByText("Paused until").waitFor();
  await agent.ask({ question: "During the pause?", wait_seconds: 0 });
  await window.statusBar.getByText("1 decision").waitFor();
  await expect.poll(() => badge.textContent()).toBe("4");
  // Nothing tells that a notification has not come. This is longer than they are gathered.
  await delay(1_500);
  expect([await window.toast("During the pause?").count(), await standsOut()]).toEqual([0, false]);

  await pause.click();
  await window.row("Resume").waitFor();
  await editor.keepPicture(window, "paused");
  await window.row("Resume").click();
  await window.toast("During the pause?").waitFor();
  await pause.waitFor({ state: "hidden" });
});
