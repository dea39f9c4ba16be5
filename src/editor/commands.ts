import * as vscode from "vscode";
import type { WindowHost } from "../windows/window-host";
import type { Features } from "./features";
import type { Log } from "./log";
import { showError } from "./report";
import type { Views } from "./views";

interface CommandParts {
  host: WindowHost;
  views: Views;
  features: Features;
  state: vscode.Memento;
  log: Log;
}

/** No command takes an answer as its argument: only the person answers. */
export function registerCommands({ host, views, features, state, log }: CommandParts): vscode.Disposable[] {
  const planParts = () => ({ host, state, documents: features.documents });
  const commands: Record<string, (argument?: { terminal?: boolean }) => Promise<unknown>> = {
    "askUser.reviewPending": async () =>
      (await import("./review")).reviewPending({ host, open: views.open, showRecord: views.showRecord }),
    "askUser.nextDecision": async (origin) =>
      (await views.openNext({ terminal: origin?.terminal === true })) ||
      vscode.commands.executeCommand("askUser.reviewPending"),
    "askUser.trySample": async () => views.open((await (await import("./sample")).askSample(host.inbox)).key),
    "askUser.showHistory": async () => (await import("./history")).showHistory(host, views.showRecord),
    "askUser.exportHistory": async () => (await import("./history")).exportHistory(host),
    "askUser.clearHistory": async () => (await (await import("./history")).clearHistory(host)) && views.closeRecord(),
    "askUser.connectAgent": async () => (await import("./connect")).connectAgent(features.documents),
    "askUser.copyMcpConfiguration": async () => (await import("./connect")).copyConfiguration(),
    "askUser.planWithCodex": async () => (await import("./plan-command")).planWithCodex(planParts()),
    "askUser.resumeCodex": async () => (await import("./plan-command")).resumeCodex(planParts()),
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
