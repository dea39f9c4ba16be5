import * as vscode from "vscode";
import { CodexFailure } from "../../agents/codex/runs/failure";
import { inboxResponder } from "../../agents/codex/runs/inbox-route";
import { planAndImplement } from "../../agents/codex/runs/planning";
import { CodexRun } from "../../agents/codex/runs/run";
import { oneLine, visible } from "../../base/visible-text";
import type { WorkspaceHost } from "../../windows/workspace-host";
import { trustedCodex } from "./codex";
import { showBesidePanel } from "../columns";
import type { Documents } from "../documents";
import { readLastThread, writeLastThread, type LastThread } from "./last-thread";
import { asNotification } from "../plain-text";
import { offer, reportFailure } from "../report";
import { settings } from "../settings";

interface PlanParts {
  host: WorkspaceHost;
  documents: Documents;
  state: vscode.Memento;
}

export async function planWithCodex(parts: PlanParts): Promise<void> {
  trustedCodex();
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length === 0) throw new Error("Open a folder for Codex to work in.");
  const folder = folders.length === 1 ? folders[0] : await vscode.window.showWorkspaceFolderPick();
  const prompt =
    folder &&
    (await askForPrompt("Plan with Codex", "What should Codex plan? Nothing is changed until you accept the plan."));
  if (folder && prompt) reportFailure(runWithProgress(parts, prompt, { cwd: folder.uri.fsPath, mode: "plan" }));
}

export async function resumeCodex(parts: PlanParts): Promise<void> {
  trustedCodex();
  const last = readLastThread(parts.state);
  if (!last) throw new Error('There is no thread to resume here. Start one with "Plan with Codex…".');
  if (last.isRunning) throw new Error("That thread is still running.");
  const doing = last.mode === "plan" ? "planning" : "implementing";
  const prompt = await askForPrompt(
    "Resume Codex Thread",
    `Codex goes on ${doing} with this message.`,
    "Continue where you left off.",
  );
  if (prompt) reportFailure(runWithProgress(parts, prompt, last));
}

function askForPrompt(title: string, prompt: string, value?: string): Thenable<string | undefined> {
  const validateInput = (text: string) => (text.trim() === "" && text !== "" ? "Type a prompt." : undefined);
  return vscode.window.showInputBox({ title, prompt, value, validateInput, ignoreFocusOut: true });
}

async function runWithProgress(
  parts: PlanParts,
  prompt: string,
  start: Omit<LastThread, "threadId" | "isRunning"> & { threadId?: string },
): Promise<void> {
  const { host, documents, state } = parts;
  const name = `${Date.now()}/Codex transcript.md`;
  let transcript = `# Codex: ${oneLine(prompt, 60)}\n`;
  const write = (markdown: string) => documents.put(name, (transcript += `\n${visible(markdown)}\n`));
  await showBesidePanel(documents.put(name, transcript), { preview: false, preserveFocus: true });

  const owned = host.ownedUntil;
  const respond = inboxResponder(host.inbox, "Codex", start.cwd);
  const route = { respond, timeoutSeconds: settings.codex.inputTimeoutSeconds ?? Infinity };
  let thread: LastThread | undefined;
  const location = vscode.ProgressLocation.Notification;
  try {
    const ending = await vscode.window.withProgress(
      { location, title: "Codex", cancellable: true },
      (progress, token) => {
        const cancel = new AbortController();
        token.onCancellationRequested(() => cancel.abort(new Error("You stopped the run.")));
        let doing = "starting";
        const report = (isWaiting: boolean) => progress.report({ message: isWaiting ? "waiting for you" : doing });
        const signal = AbortSignal.any([cancel.signal, owned]);
        const options = {
          ...trustedCodex(),
          ...start,
          signal,
          questions: route,
          approvals: route,
          onTranscript: write,
          onWaiting: report,
        };
        report(false);

        return CodexRun.with(options, async (run) => {
          const onTurn = (mode: LastThread["mode"], message: string) => {
            writeLastThread(state, (thread = { ...run.continuation, mode, isRunning: true }));
            write(`## You\n\n${message}\n\n## Codex`);
            doing = mode === "plan" ? "planning" : "implementing";
            report(false);
          };
          const ask: typeof respond = (form, until) => {
            report(true);
            return respond(form, until);
          };
          if (start.mode === "plan") return planAndImplement(run, prompt, { ask, onTurn });
          onTurn("default", prompt);
          await run.turn(prompt, { mode: "default" });
          return "implemented";
        });
      },
    );
    write(ending === "implemented" ? "---\n\nThe run has finished." : "---\n\nStopped. The thread can be resumed.");
    if (ending === "implemented") void vscode.window.showInformationMessage("Codex has finished.");
  } catch (error) {
    if (!(error instanceof CodexFailure)) throw error;
    write(`---\n\n${error.message}`);
    explain(error);
  } finally {
    if (thread && !owned.aborted) writeLastThread(state, { ...thread, isRunning: false });
  }
}

function explain({ code, message, continuation }: CodexFailure): void {
  const run = vscode.commands.executeCommand;
  if (continuation) return offer(`${message} The thread is kept.`, "Resume", () => run("askUser.resumeCodex"));
  const buttons = code === "not_installed" ? ["Open Settings"] : [];
  const pressed = vscode.window.showErrorMessage(asNotification(message), ...buttons);
  reportFailure(pressed.then((button) => button && run("workbench.action.openSettings", "askUser.codex.path")));
}
