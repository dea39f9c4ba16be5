import type * as vscode from "vscode";
import type { AskUserApi } from "./api";
import { createAlerts } from "./editor/alerts";
import { registerCommands } from "./editor/commands";
import { Features } from "./editor/features";
import { Log } from "./editor/log";
import { registerMcpServer, scheduleOnboarding } from "./editor/onboarding";
import { reportFailure, showError } from "./editor/report";
import { createStatusBar } from "./editor/status-bar";
import { Views } from "./editor/views";
import { createWindowHost } from "./editor/window";

let shutDown: (() => Promise<void>) | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<AskUserApi> {
  const log = new Log();
  const host = createWindowHost(context, log, (socket) => reportFailure(features.serve(socket)));
  const features: Features = new Features(host, context);
  const views = new Views(host, context.extensionUri, features.openDiff);

  context.subscriptions.push(
    log,
    createStatusBar(host),
    createAlerts({ host, isPanelVisible: views.isPanelVisible, open: views.open }),
    scheduleOnboarding(context),
    ...registerCommands({ host, views, features, log, state: context.workspaceState }),
    ...[registerMcpServer(host.workspace) ?? []].flat(),
  );
  shutDown = () => views.close().finally(() => host.stop());
  await host.start().catch(showError);

  return {
    version: 1,
    ask: async (request, options) =>
      (await import("./editor/extension-ask")).askForExtension(host.inbox, request, options),
    runCodex: async (options) => (await import("./editor/codex")).runForExtension(host, options),
  };
}

export function deactivate(): Promise<void> | undefined {
  return shutDown?.();
}
