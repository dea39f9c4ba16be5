import * as vscode from "vscode";
import type { WorkspaceHost } from "../windows/workspace-host";
import type { CodexFeature } from "./codex/codex-feature";
import type { Documents } from "./documents";
import type { Log } from "./log";
import { showError } from "./report";
import type { Views } from "./form/views";
import { BLANK_DRAFT } from "../decisions/form";
import type { Decision } from "../decisions/lifecycle";

interface CommandParts {
  host: WorkspaceHost;
  views: Views;
  codex: CodexFeature;
  documents(this: void): Documents;
  log: Log;
}

/** No command takes an answer as its argument: only the person answers. */
export function registerCommands({ host, views, codex, documents, log }: CommandParts): vscode.Disposable[] {
  const project = { workspace: host.workspace, name: "", path: host.path, window: "this" } as const;
  const showRecord = (decision: Decision) =>
    views.showRecord({ decision, draft: BLANK_DRAFT, isWaitedFor: false, project });
  const commands: Record<string, (argument?: { terminal?: boolean }) => Promise<unknown>> = {
    "askUser.reviewPending": async () =>
      (await import("./inbox/review")).reviewPending({ host, open: views.open, showRecord }),
    "askUser.nextDecision": async (origin) =>
      (await views.openNext(origin?.terminal === true)) || vscode.commands.executeCommand("askUser.reviewPending"),
    "askUser.trySample": async () => views.open((await (await import("./inbox/sample")).askSample(host.inbox)).key),
    "askUser.showHistory": async () => (await import("./history/history")).showHistory(host, showRecord),
    "askUser.exportHistory": async () => (await import("./history/history")).exportHistory(host),
    "askUser.clearHistory": async () =>
      (await (await import("./history/history")).clearHistory(host)) && views.closeRecord(),
    "askUser.connectAgent": async () => (await import("./connect/connect")).connectAgent(documents()),
    "askUser.copyMcpConfiguration": async () => (await import("./connect/connect")).copyConfiguration(),
    ...codex.commands,
    "askUser.showLog": async () => log.channel.show(),
  };
  return Object.entries(commands).map(([id, run]) =>
    vscode.commands.registerCommand(id, async (argument) => {
      try {
        // Whoever runs a command is in this window, whatever it last heard about its focus.
        if (!host.isOwner) await host.takeOver();
        await run(argument);
      } catch (error) {
        showError(error);
      }
    }),
  );
}
