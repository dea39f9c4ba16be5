import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { readLabel, workspacePaths } from "../../src/storage/workspaces";
import { until } from "../support/until";
import { residentMegabytes } from "./bridge";
import { inTurn, median, now, reportRatio, reportValue } from "./figures";
import { clickSubmit, mediansOf, ourRoundTrip } from "./latency";
import { timeReviewList } from "./windows";

const roundTripMs = ({ shown, answered }) => shown + answered;

async function timeActivation(window) {
  const file = join(window.editor.userHome, "activation.json");
  rmSync(file, { force: true });
  await window.reload();
  return JSON.parse(await until(() => existsSync(file) && readFileSync(file, "utf8"), "the stopwatch"));
}

export async function measureActivation(window) {
  const samples = [];
  for (let round = 0; round < 11; round++) samples.push(await timeActivation(window));
  const part = (name) => median(samples.map((sample) => sample[name]));
  reportValue("Activation, with nothing pending", part("cpu"), 35, "ms");
  reportValue("  by the clock, while the editor starts beside it", part("wall"), undefined, "ms");
}

async function reloadAndAsk(window, agent) {
  const activation = await timeActivation(window);
  const trip = roundTripMs(await mediansOf(5, () => ourRoundTrip(window, agent)));
  await window.tabs.locator(".codicon-close").click();
  // Until workspace state has caught up, a store with no history would bring the last decision back from it.
  await delay(2_000);
  return { ...activation, trip };
}

async function churn(agent, count) {
  const askAndWithdraw = async (_, index) => {
    const { decision_id } = await agent.ask({ question: `Filler ${index}?`, wait_seconds: 0 });
    await agent.call("withdraw_decision", { decision_id });
  };
  for (let done = 0; done < count; done += 50) await Promise.all(Array.from({ length: 50 }, askAndWithdraw));
}

export async function measureHistory(window, agent) {
  const [host, page] = [[], []];
  const session = await window.page.context().newCDPSession(window.page);
  for (let block = 0; block < 5; block++) {
    await churn(agent, 2_000);
    host.push(residentMegabytes(window.pid).toFixed(0));
    await session.send("HeapProfiler.collectGarbage");
    page.push(((await session.send("Runtime.getHeapUsage")).usedSize / 2 ** 20).toFixed(0));
  }
  await session.detach();
  console.log(`Extension host's memory after each 2,000 decisions: ${host.join(", ")} MB`);
  console.log(`The window's heap, collected, after each 2,000 decisions: ${page.join(", ")} MB`);

  const journals = await workspacePaths(window.editor.storage);
  const labels = await Promise.all(journals.map(readLabel));
  const journal = journals[labels.findIndex((label) => label?.folders.includes(window.folder))];
  // In turn, with the history folder moved aside for the empty store, because the machine's speed drifts.
  const [history, aside] = ["history", "history-aside"].map((name) => join(journal, name));
  const [full, empty] = [[], []];
  for (let round = 0; round < 9; round++) {
    full.push(await reloadAndAsk(window, agent));
    renameSync(history, aside);
    empty.push(await reloadAndAsk(window, agent));
    rmSync(history, { recursive: true });
    renameSync(aside, history);
  }
  const both = (part) => [full, empty].map((samples) => median(samples.map((sample) => sample[part])));
  reportRatio("Activation with 5,000 in history", both("cpu"), 1.2);
  reportRatio("  until it has finished, waits included", both("finished"));
  reportRatio("Ask and answer with 5,000 in history", both("trip"), 1.2);
}

/** With others open, the form on screen is the oldest. So asking is timed to its receipt, and answering on that form. */
export async function measureOpen(window, agent) {
  const asked = [];
  const ask = async () => {
    const _meta = { threadId: `caller ${asked.length % 20}` };
    const started = now();
    const { decision_id } = await agent.ask(
      { question: `Open ${asked.length}?`, options: ["Yes"], wait_seconds: 0 },
      { _meta },
    );
    asked.push({ decision_id, _meta });
    return now() - started;
  };
  let answered = 0;
  const answer = async () => {
    const { decision_id, _meta } = asked[answered];
    const received = agent.call("await_decision", { decision_id }, { _meta }).then(now);
    await window.formOf(`Open ${answered++}?`);
    const clickedAt = await clickSubmit(await window.frame(), ".actions vscode-button");
    return (await received) - clickedAt;
  };
  const review = () => timeReviewList(window);
  const measureAt = async (count) => {
    while (asked.length - answered < count) await ask();
    const [answering, asking] = await inTurn(11, answer, () => delay(200).then(ask));
    return { trip: asking + answering, review: (await inTurn(5, review))[0] };
  };
  const [few, many] = [await measureAt(10), await measureAt(1_000)];
  reportRatio("Ask and answer with 1,000 open, against 10", [many.trip, few.trip], 1.5);
  reportRatio("Opening the review list with 1,000, against 10", [many.review, few.review], 100);
}
