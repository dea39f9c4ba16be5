import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { SessionLink } from "../../src/bridge/session-link";
import { say, startModel } from "../support/model";
import { runCli } from "../support/real-agents";
import { openClaude } from "../support/terminal";
import { until } from "../support/until";
import { residentMegabytes } from "./bridge";
import { inTurn, now, reportValue } from "./figures";
import { measureIdle } from "./windows";

const IDLE_SESSIONS = 50;

/** A process's CPU time so far, in the kernel's steps of 10 ms. */
function cpuMs(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[11]) + Number(fields[12])) * 10;
}

async function cpuWhileIdle(pid) {
  const before = cpuMs(pid);
  await delay(20_000);
  return cpuMs(pid) - before;
}

export async function measureIdleSessions({ editor, folder, pid, statusBar }) {
  await delay(20_000);
  const [cpuBefore, memoryBefore] = [await cpuWhileIdle(pid), residentMegabytes(pid)];
  const links = Array.from({ length: IDLE_SESSIONS }, (_, at) => {
    const caller = { id: `idle ${at}`, client: "agent", label: "Agent", folder, pid: process.pid };
    const link = new SessionLink(editor.home, {}, () => {});
    link.steer([caller]);
    link.report({ caller, event: { type: "prompted", text: `Task ${at}` } });
    link.report({ caller, event: { type: "finished", text: "Done. ".repeat(500) } });
    return { link, caller };
  });
  await statusBar.getByText(`${IDLE_SESSIONS} finished`).waitFor();
  await measureIdle(editor, `, ${IDLE_SESSIONS} sessions`);
  reportValue("  the hub's CPU time in 20 s, without them", cpuBefore, undefined, "ms");
  reportValue("  and with them", await cpuWhileIdle(pid), undefined, "ms");
  reportValue("  the hub's memory, more than without", residentMegabytes(pid) - memoryBefore, 20, "MB");
  for (const { link, caller } of links) {
    link.report({ caller, event: { type: "ended", isByPerson: true } });
    link.close();
  }
  await statusBar.waitFor({ state: "hidden" });
}

/** Runs in the inbox view. It resolves with the time of the first frame in which the list has this text. */
function whenListed(list, text) {
  return new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!list.textContent.includes(text)) return;
      observer.disconnect();
      requestAnimationFrame(() => resolve(performance.timeOrigin + performance.now()));
    });
    observer.observe(list, { subtree: true, childList: true, characterData: true });
  });
}

/** By the slowest route, a hook: from the start of its process. */
export async function measureRowChange(window) {
  await window.command("Ask User: Show Inbox");
  const hook = (event) =>
    runCli(window.editor.userHome, ["hook", "claude", "permissions"], {
      input: JSON.stringify({ session_id: "timed", cwd: window.folder, ...event }),
    });
  let round = 0;
  const [elapsed] = await inTurn(15, async () => {
    await hook({ hook_event_name: "UserPromptSubmit", prompt: "Go on" });
    const text = `Result ${round++}.`;
    const listed = window.inbox.locator("body").evaluate(whenListed, text);
    await delay(500);
    const started = now();
    await hook({ hook_event_name: "Stop", last_assistant_message: text });
    return (await listed) - started;
  });
  await hook({ hook_event_name: "SessionEnd", reason: "clear" });
  reportValue("An agent's event until its row changes", elapsed, 200, "ms");
}

/** From `act`, which resolves with the time at which it began, until the agent asks its model. */
async function untilRequest(model, act) {
  await delay(1_500);
  const asked = new Promise((resolve) => (model.script().replies = { shift: () => (resolve(now()), say("Done.")) }));
  const started = await act();
  return (await asked) - started;
}

export const timeTyped = (model, terminal) => () =>
  untilRequest(model, async () => {
    terminal.press("-l", "timed prompt");
    await delay(500);
    const started = now();
    terminal.press("Enter");
    return started;
  });

export const timeSent = (model, page) => () =>
  untilRequest(model, async () => {
    await page.box.fill("timed message");
    await delay(600);
    const click = (button) => (button.click(), performance.timeOrigin + performance.now());
    return page.root.locator("vscode-button").getByText("Send", { exact: true }).evaluate(click);
  });

/** The real Claude Code with our hooks and mod, against one that has only the server. */
export async function measureClaude(window) {
  const { editor, folder } = window;
  const model = await startModel();
  const plainHome = editor.scratch.folder("plain");
  await runCli(editor.userHome, ["setup", "claude", "--permissions", "--yes"]);
  await runCli(plainHome, ["setup", "claude", "--yes"]);
  const [ours, plain] = [await openClaude(editor.userHome, model, folder), await openClaude(plainHome, model, folder)];
  try {
    const [withUs, without] = await inTurn(15, timeTyped(model, ours), timeTyped(model, plain));
    reportValue("Claude Code: added to the start of a turn", withUs - without, 50, "ms");
    const [sent] = await inTurn(15, timeSent(model, await window.openSession("timed prompt")));
    reportValue("  Send until its model request", sent, 500, "ms");

    await delay(15_000);
    const childrenOf = ({ pid }) =>
      descendantsOf(pid).map((each) => [each, readFileSync(`/proc/${each}/cmdline`, "utf8")]);
    const [link] = await until(() => childrenOf(ours).find(([, line]) => line.includes("link")), "the link");
    reportValue("  processes added while it is idle", childrenOf(ours).length - childrenOf(plain).length, 1, "");
    reportValue("  their CPU time in 20 s", await cpuWhileIdle(link), 0, "ms");
    reportValue("  their memory", residentMegabytes(link), undefined, "MB");
  } finally {
    for (const terminal of [ours, plain]) terminal.close();
    model.stop();
  }
}

function descendantsOf(pid) {
  const { stdout } = spawnSync("ps", ["-o", "pid=", "--ppid", String(pid)], { encoding: "utf8" });
  return (stdout.match(/\d+/g) ?? []).flatMap((child) => [child, ...descendantsOf(child)]);
}
