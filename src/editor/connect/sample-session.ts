// Plays an agent for one short session, through the same link and the same cards as a real one. It runs nothing.
import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import * as vscode from "vscode";
import { askUserHome } from "../../base/home";
import type { Log } from "../../base/log";
import { unlessAborted } from "../../base/time-limit";
import { SessionLink } from "../../bridge/session-link";
import { ALLOW_ONCE, approvalOf } from "../../decisions/approvals/approval";
import type { Caller } from "../../decisions/caller";
import type { Form } from "../../decisions/form";
import { describeCommand } from "../../effects/command";
import type { AgentEvent } from "../../sessions/report";
import { sessionKeyOf } from "../../sessions/session";
import type { InboxParts } from "../inbox/inbox-actions";
import { reportFailure } from "../report";
import { firstFolder, SAMPLE_CALLER } from "../window";
import { tickStep } from "./walkthrough";

type Parts = Pick<InboxParts, "window" | "views"> & { log: Log };

const TITLE = "Fix the cart total";
const COMMAND = "rm -rf build && npm test";
const REASON = "I'll test the fix on a clean build. This is a sample, so nothing will run.";
const ALLOWED = "The cart total now includes tax, and all tests pass.";
const DENIED = "The cart total now includes tax. As you wish, I have not run the tests.";
const QUESTION = "**Should I backport the fix?** Reply in the box below.";
const FAREWELL =
  "A real agent would now go on with your message, as if you had typed it in its terminal. That ends the sample.";
/** Long enough to see that the session works. */
const WORK_MS = 1_000;

export async function playSampleSession(parts: Parts): Promise<void> {
  await vscode.commands.executeCommand("askUser.showInbox");
  const id = `${SAMPLE_CALLER}:${parts.window.id}`;
  const running = parts.window.desk.sessions
    .all()
    .find(({ session }) => session.caller.id.startsWith(id) && session.state.status !== "ended");
  if (running) return parts.views.openSession(running.session.key);
  const folder = firstFolder() ?? "";
  reportFailure(play(parts, { id: `${id}:${randomUUID()}`, client: SAMPLE_CALLER, label: "Sample agent", folder }));
}

async function play({ window, views, log }: Parts, caller: Caller): Promise<void> {
  const ending = new AbortController();
  const { signal } = ending;
  let takeMessage = () => {};
  const message = new Promise<void>((resolve) => (takeMessage = resolve));
  const link = new SessionLink(
    askUserHome(),
    { deliver: async () => (takeMessage(), { status: "delivered" }), interrupt: async () => ending.abort() },
    log,
  );
  const report = (event: AgentEvent) => link.report({ caller, event, title: TITLE });
  // A closing window has no time for the steps below to unwind.
  signal.addEventListener("abort", () => (report({ type: "ended" }), link.close()));
  window.closing.addEventListener("abort", () => ending.abort(), { signal });

  try {
    report({ type: "prompted", text: `${TITLE}. It leaves out tax.` });
    link.steer([caller]);
    await delay(WORK_MS, undefined, { signal });
    const { status } = await window.asker.ask({ ...caller, title: TITLE, transient: true }, card(caller), signal);
    if (status !== "answered" && status !== "declined") return;
    await tickStep("permission");

    await delay(WORK_MS, undefined, { signal });
    report({ type: "finished", text: `${status === "answered" ? ALLOWED : DENIED}\n\n${QUESTION}` });
    await views.openSession(sessionKeyOf(caller));
    await unlessAborted(signal, message);
    await tickStep("reply");

    await delay(WORK_MS, undefined, { signal });
    report({ type: "finished", text: FAREWELL });
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    ending.abort();
  }
}

function card({ folder }: Caller): Form {
  const action = describeCommand(COMMAND, { project: folder, folder });
  return { kind: "approval", approval: approvalOf({ action, reason: REASON, offers: [ALLOW_ONCE] }) };
}
