import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { inTurn, median, now, reportRatio, reportValue } from "./figures";
import { connectToFloor } from "./floor";

const [WINDOWS, EACH] = [10, 100];
const PALETTE_ROW = ".quick-input-list .monaco-list-row";

/** Runs in the editor's page: the time from a click until a row is drawn. */
async function clickUntilRow(target, selector) {
  const started = performance.now();
  target.click();
  while (!document.querySelector(selector)?.checkVisibility()) await new Promise(requestAnimationFrame);
  return performance.now() - started;
}

async function clickUntilInboxRow(target) {
  const started = performance.now();
  const hasRow = () => {
    const outer = document.querySelector('iframe.webview.ready[src*="purpose=webviewView"]');
    const inner = outer?.contentDocument?.querySelector("#active-frame")?.contentDocument;
    return outer?.checkVisibility({ visibilityProperty: true }) && inner?.querySelector(".inbox-row");
  };
  target.click();
  do await new Promise(requestAnimationFrame);
  while (!hasRow());
  return performance.now() - started;
}

/** Runs in the inbox view: the time of each frame of a quick scroll from top to bottom. */
async function scrollThrough(list) {
  const frames = [];
  for (
    let last = await new Promise(requestAnimationFrame);
    list.scrollTop + list.clientHeight < list.scrollHeight - 1;
  ) {
    list.scrollBy(0, 120);
    const time = await new Promise(requestAnimationFrame);
    frames.push(time - last);
    last = time;
  }
  return frames;
}

export async function timeReviewList(window) {
  await delay(500);
  const elapsed = await window.statusBar.locator("a").evaluate(clickUntilRow, PALETTE_ROW);
  await window.page.keyboard.press("Escape");
  return elapsed;
}

/** Resolves with the time at which a window's status bar comes to count this many decisions. */
export function whenCounted({ page }, count, item = "ask-user.ask-user.decisions") {
  const watch = ([id, text]) =>
    new Promise((resolve) => {
      const bar = document.querySelector(".statusbar");
      const observer = new MutationObserver(() => {
        if (!document.getElementById(id)?.textContent.trim().startsWith(text)) return;
        observer.disconnect();
        resolve(performance.timeOrigin + performance.now());
      });
      observer.observe(bar, { subtree: true, childList: true, characterData: true });
    });
  return page.evaluate(watch, [item, `${count} decisions`]);
}

/** Ten real windows with a hundred open decisions each, seen from the first. */
export async function measureWindows(window) {
  const { editor, page } = window;
  const windows = [window];
  while (windows.length < WINDOWS) windows.push(await editor.open(`project-${windows.length}`));
  const agents = await Promise.all(windows.map(({ folder }) => editor.agent(folder)));
  const ask = (agent, number) =>
    agent.ask({ decision_id: `d${number}`, question: `Open ${number}?`, options: ["Yes"], wait_seconds: 0 });
  for (let number = 0; number < EACH; number++) await Promise.all(agents.map((agent) => ask(agent, number)));
  await window.statusBar.getByText(`${WINDOWS * EACH} decisions`).waitFor();
  await page.bringToFront();
  await delay(15_000);

  const where = `${WINDOWS} windows and ${WINDOWS * EACH} open`;
  reportValue(`Opening the review list, ${where}`, (await inTurn(9, () => timeReviewList(window)))[0], 150, "ms");

  const other = agents.at(-1);
  let number = EACH - 1;
  const withdraw = () => other.call("withdraw_decision", { decision_id: `d${number++}` });
  const askAgain = () => ask(other, number);
  await measureChange(`A change until ${WINDOWS} windows show it`, windows, withdraw, askAgain);

  const icon = (name) => page.locator(`.activitybar a[aria-label^="${name}"]`);
  const openView = async () => {
    await icon("Explorer").click({ force: true });
    // So that the rows are built anew.
    await withdraw();
    await askAgain();
    await delay(1_000);
    return icon("Ask User").evaluate(clickUntilInboxRow);
  };
  reportValue(`Opening the inbox view for the first time, ${where}`, await openView(), undefined, "ms");
  reportValue("  and each time after that", (await inTurn(9, openView))[0], 150, "ms");
  const frames = await window.inbox.locator(".inbox").evaluate(scrollThrough);
  reportValue("  a frame while it is scrolled through", median(frames), 17, "ms");
  reportValue(
    "  the 95th percentile of those",
    frames.toSorted((a, b) => a - b)[Math.floor(frames.length * 0.95)],
    34,
    "ms",
  );
  await measureIdle(editor, `, ${WINDOWS} windows`);

  // Ten editors that redraw at once compete for the cores, which two do not. A window that leaves the page ends at once.
  for (const each of windows.slice(2)) await each.page.goto("about:blank");
  await delay(15_000);
  await measureChange("The same change with two windows left", windows.slice(0, 2), withdraw, askAgain);
}

/** From the call until the last window's count has changed. The floor is told a new count in every window at once. */
async function measureChange(name, windows, withdraw, askAgain) {
  const floors = windows.map(connectToFloor);
  const timed = (count, change, item) => async () => {
    await delay(1_000);
    const shown = Promise.all(windows.map((each) => whenCounted(each, count, item)));
    await delay(500);
    const started = now();
    await change();
    return Math.max(...(await shown)) - started;
  };
  const onFloor = (count) =>
    timed(count, () => floors.forEach((floor) => floor.write(`${count} decisions`)), "test.floor.count");
  const all = WINDOWS * EACH;
  const times = await inTurn(11, timed(all - 1, withdraw), onFloor(all - 1), timed(all, askAgain), onFloor(all));
  const [ours, floor] = [Math.max(times[0], times[2]), Math.max(times[1], times[3])];
  reportValue(name, ours, 50, "ms");
  reportRatio("  against the floor", [ours, floor]);
  for (const socket of floors) socket.destroy();
}

export async function measureIdle(editor, where = "") {
  await delay(8_000);
  const files = () =>
    [editor.home, editor.storage].flatMap((folder) =>
      readdirSync(folder, { recursive: true }).map((name) => join(folder, name)),
    );
  const started = Date.now();
  await delay(20_000);
  reportValue(
    `Files written in 20 idle seconds${where}`,
    files().filter((file) => statSync(file).mtimeMs > started).length,
    0,
    "files",
  );
}
