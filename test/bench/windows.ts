import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { inTurn, median, now, reportValue } from "./figures";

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
export function whenCounted({ page }, count) {
  const watch = (text) =>
    new Promise((resolve) => {
      const bar = document.querySelector(".statusbar");
      const observer = new MutationObserver(() => {
        if (!document.getElementById("ask-user.ask-user.decisions")?.textContent.trim().startsWith(text)) return;
        observer.disconnect();
        resolve(performance.timeOrigin + performance.now());
      });
      observer.observe(bar, { subtree: true, childList: true, characterData: true });
    });
  return page.evaluate(watch, `${count} decisions`);
}

/** Ten real windows with a hundred open decisions each, seen from the first. */
export async function measureWindows(window) {
  const { editor, page } = window;
  const windows = [window];
  while (windows.length < WINDOWS) windows.push(await editor.open(`project-${windows.length}`));
  const agents = await Promise.all(windows.map(({ folder }) => editor.agent(folder)));
  const ask = (agent, number) =>
    agent.ask({ decision_id: `d${number}`, question: `Open ${number}?`, options: ["Yes"], wait_seconds: 0 });
  for (const agent of agents) for (let number = 0; number < EACH; number++) await ask(agent, number);
  await window.statusBar.getByText(`${WINDOWS * EACH} decisions`).waitFor();
  await page.bringToFront();
  await delay(15_000);

  const where = `${WINDOWS} windows and ${WINDOWS * EACH} open`;
  reportValue(`Opening the review list, ${where}`, (await inTurn(9, () => timeReviewList(window)))[0], 150, "ms");

  // The question is withdrawn and asked again, and the time runs from the call until the last window's count changes.
  const other = agents.at(-1);
  let number = EACH - 1;
  const timeChange = (count, change) => async () => {
    await delay(1_000);
    const shown = Promise.all(windows.map((each) => whenCounted(each, count)));
    await delay(500);
    const started = now();
    await change();
    return Math.max(...(await shown)) - started;
  };
  const withdraw = timeChange(WINDOWS * EACH - 1, () =>
    other.call("withdraw_decision", { decision_id: `d${number++}` }),
  );
  const changes = await inTurn(
    9,
    withdraw,
    timeChange(WINDOWS * EACH, () => ask(other, number)),
  );
  reportValue(`A change until ${WINDOWS} windows show it`, Math.max(...changes), 50, "ms");

  const icon = (name) => page.locator(`.activitybar a[aria-label^="${name}"]`);
  const openView = async () => {
    await icon("Explorer").click();
    // So that the rows are built anew.
    await other.call("withdraw_decision", { decision_id: `d${number++}` });
    await ask(other, number);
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
  for (const each of windows.slice(1)) await each.page.close();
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
