import { homedir } from "node:os";
import { basename } from "node:path";
import * as vscode from "vscode";
import { realPathOf } from "../../base/paths";
import type { CodexRunHandle, CodexRunOptions } from "../../api";
import { ApiRoutes } from "../../codex/runs/api-routes";
import { CodexFailure } from "../../codex/runs/failure";
import { inboxResponder } from "../../codex/runs/inbox-route";
import { CodexService } from "../../codex/jobs/service";
import { sidesOf } from "../../codex/jobs/job-store";
import { CodexRun, type Codex } from "../../codex/runs/run";
import type { WindowClient } from "../../hub/client/window-client";
import { columnBesidePanel } from "../columns";
import type { Documents } from "../documents";
import { settings } from "../settings";
import { firstFolder } from "../window";
import { runLogOf } from "./runs";
import { tell } from "./tell";

const API_INPUT_TIMEOUT_SECONDS = 300;

/** How to start Codex. Everything that starts it comes through here, and so through the check for trust. */
export function trustedCodex(): Codex {
  if (!vscode.workspace.isTrusted)
    throw new CodexFailure("untrusted", "Codex does not run in an untrusted workspace. Trust this folder first.");
  const { path, model, effort } = settings.codex;
  return { path, model, effort };
}

export function openCodexService(
  window: WindowClient,
  lease: { closing: AbortSignal; assertOwner(this: void): void },
): Promise<CodexService> {
  return CodexService.open({
    ...lease,
    asker: window.asker,
    path: window.project.path,
    runs: window.runs,
    userHome: homedir(),
    editors: { unsaved: unsavedFiles },
    warn: (message) => tell(window, message, {}, true),
    access: async () => ({ codex: trustedCodex(), folders: openFolders() }),
  });
}

export function openFolders(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => realPathOf(uri.fsPath));
}

/** A tab that a reload restored has no document until it is shown, so the tabs count too. */
function unsavedFiles() {
  const { workspace } = vscode;
  const ofTabs = vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs.filter(({ isDirty }) => isDirty))
    .map(({ input }) =>
      input instanceof Object ? ["uri" in input && input.uri, "modified" in input && input.modified] : [],
    );
  const ofDocuments = workspace.textDocuments.filter(({ isDirty }) => isDirty).map(({ uri }) => uri);
  const files = [...ofTabs.flat(), ...ofDocuments]
    .filter((uri) => uri instanceof vscode.Uri)
    .filter(({ scheme }) => scheme === "file");
  return Array.from(new Map(files.map((uri) => [uri.fsPath, uri])), ([path, uri]) => ({
    path: realPathOf(path),
    save: async () => (await workspace.save(uri)) ?? (await workspace.openTextDocument(uri)).save(),
  }));
}

export async function openDiff(documents: Documents, workspacePath: string, job: string, file: string): Promise<void> {
  const [before, after] = await sidesOf(workspacePath, job, file);
  const sides = [documents.put(`${job}/before/${file}`, before), documents.put(`${job}/after/${file}`, after)];
  await vscode.commands.executeCommand("vscode.diff", ...sides, `${basename(file)} (Codex's change)`, {
    viewColumn: columnBesidePanel(),
  });
}

export function runForExtension(window: WindowClient, options: CodexRunOptions): CodexRunHandle {
  const codex = trustedCodex();
  const cwd = options.continuation?.cwd ?? options.cwd ?? firstFolder();
  if (cwd === undefined) throw new Error("runCodex needs a cwd when no folder is open.");
  if (!options.prompt?.trim()) throw new Error("runCodex needs a prompt.");
  const { inputTimeoutSeconds = API_INPUT_TIMEOUT_SECONDS, inactivitySeconds, onTranscript, mode = "plan" } = options;
  const routes = new ApiRoutes(inboxResponder(window.asker, "Codex", cwd), inputTimeoutSeconds ?? Infinity);
  const cancel = new AbortController();
  const ends = { signal: cancel.signal, closing: window.closing };
  const result = runLogOf(window).during({ title: `For an extension: ${options.prompt}` }, ends, (live) => {
    const { hooks } = live;
    live.report(mode === "plan" ? "planning" : "working");
    hooks.onTranscript(`## The extension\n\n${options.prompt}\n\n## Codex`);
    return CodexRun.with(
      {
        ...hooks,
        cwd,
        inactivitySeconds,
        path: codex.path,
        threadId: options.continuation?.threadId,
        model: options.model ?? codex.model,
        effort: options.reasoningEffort ?? codex.effort,
        questions: routes.routeFor("questions", options.questions),
        approvals: routes.routeFor("approvals", options.approvals),
        onTranscript: (markdown) => {
          hooks.onTranscript(markdown);
          onTranscript?.(markdown);
        },
      },
      async (run) => ({ ...(await run.turn(options.prompt, { mode })), continuation: run.continuation }),
    );
  });
  result.finally(() => routes.end()).catch(() => {});
  const { questions, approvals, respond } = routes;
  return { result, questions, approvals, respond, cancel: () => cancel.abort(new Error("The run was cancelled.")) };
}
