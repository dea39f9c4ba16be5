import * as vscode from "vscode";
import { CodexFailure } from "../../codex/runs/failure";
import { Planning } from "../../codex/runs/planning";
import type { RunRecord, Thread } from "../../codex/runs/run-log";
import { messageOf } from "../../base/errors";
import { age } from "../../base/visible-text";
import type { WindowClient } from "../../hub/client/window-client";
import { asLabel } from "../plain-text";
import { reportFailure } from "../report";
import { settings } from "../settings";
import { trustedCodex } from "./codex";
import { migrateLastThread } from "./last-thread";
import { runLogOf } from "./runs";
import { remediesFor, tell } from "./tell";
import { showTranscript } from "./transcript";

export async function planWithCodex(window: WindowClient): Promise<void> {
  trustedCodex();
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length === 0) throw new Error("Open a folder for Codex to work in.");
  const folder = folders.length === 1 ? folders[0] : await vscode.window.showWorkspaceFolderPick();
  const prompt =
    folder &&
    (await askForPrompt("Plan with Codex", "What should Codex plan? Nothing is changed until you accept the plan."));
  if (folder && prompt)
    reportFailure(runPlan(window, prompt, { title: `Plan: ${prompt}` }, { cwd: folder.uri.fsPath }));
}

/** Lets the person pick among the recent threads, or among those of the runs in `only`. */
export async function resumeCodex(window: WindowClient, state?: vscode.Memento, only?: string[]): Promise<void> {
  trustedCodex();
  const log = runLogOf(window);
  if (state) await migrateLastThread(state, log);
  const threads = (await log.recent()).flatMap(({ thread, ...record }) =>
    thread && (only?.includes(record.id) ?? true) ? { ...record, thread } : [],
  );
  if (threads.length === 0) throw new Error('There is no thread to resume here. Start one with "Plan with Codex…".');
  const rows = threads
    .filter(({ id }) => !log.isRunning(id))
    .map((record) => ({
      record,
      label: asLabel(record.title),
      description: `${doing(record.thread)}, ${age(Date.now() - record.startedAt)}`,
    }));
  if (rows.length === 0) throw new Error('That thread is still running. See "Show Codex Runs".');
  const picking = { title: "Recent Codex Threads", placeHolder: "Which thread should go on?" };
  const { record } = (rows.length === 1 ? rows[0] : await vscode.window.showQuickPick(rows, picking)) ?? {};
  if (!record) return;
  const prompt = await askForPrompt(
    `Resume Codex Thread (${asLabel(record.title, 50)})`,
    `Codex goes on ${doing(record.thread)} with this message.`,
    "Continue where you left off.",
  );
  if (prompt) reportFailure(runPlan(window, prompt, record, record.thread));
}

function doing({ mode }: Thread): string {
  return mode === "plan" ? "planning" : "implementing";
}

function askForPrompt(title: string, prompt: string, value?: string): Thenable<string | undefined> {
  const validateInput = (text: string) => (text.trim() === "" && text !== "" ? "Type a prompt." : undefined);
  return vscode.window.showInputBox({ title, prompt, value, validateInput, ignoreFocusOut: true });
}

async function runPlan(
  window: WindowClient,
  prompt: string,
  record: Partial<RunRecord> & { title: string },
  start: Thread | { cwd: string },
): Promise<void> {
  const { asker, project, closing } = window;
  const inputTimeoutSeconds = settings.codex.inputTimeoutSeconds ?? Infinity;
  let id = "";
  try {
    const ending = await runLogOf(window).during(record, { closing }, async (live) => {
      id = live.id;
      await showTranscript(live.transcript, { preserveFocus: true });
      return new Planning(
        { codex: trustedCodex(), asker, storage: project.path, live, inputTimeoutSeconds },
        start,
      ).run(prompt);
    });
    if (ending === "implemented") tell(window, "Codex has finished.");
  } catch (error) {
    if (closing.aborted) return;
    if (error instanceof CodexFailure && error.continuation)
      tell(window, `${error.message} The thread is kept.`, { Resume: () => resumeCodex(window, undefined, [id]) });
    else if (!(error instanceof CodexFailure && error.code === "interrupted"))
      tell(window, messageOf(error), remediesFor(error), true);
  }
}
