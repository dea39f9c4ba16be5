import type * as vscode from "vscode";
import type { AskUserApi } from "./api";
import { CodexFeature } from "./editor/codex/codex-feature";
import { registerCommands } from "./editor/commands";
import { registerMcpServer, scheduleOnboarding } from "./editor/connect/onboarding";
import { Documents } from "./editor/documents";
import { Views } from "./editor/form/views";
import { createAlerts } from "./editor/inbox/alerts";
import { createStatusBar } from "./editor/inbox/status-bar";
import { Log } from "./editor/log";
import { reportFailure, showError } from "./editor/report";
import { createWindowHost, SAMPLE_CALLER } from "./editor/window";

let shutDown: (() => Promise<void>) | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<AskUserApi> {
  const log = new Log();
  let made: Documents | undefined;
  const documents = () => {
    if (!made) context.subscriptions.push((made = new Documents()));
    return made;
  };
  const host = createWindowHost(context, log, (socket) =>
    reportFailure(
      import("./windows/provider/provider").then(({ serveConnection }) =>
        serveConnection(socket, { window: host, serveCodexCall: codex.serve }),
      ),
    ),
  );
  const codex: CodexFeature = new CodexFeature(host, context, documents);
  const views = new Views({
    desk: host.desk,
    extensionUri: context.extensionUri,
    storagePaths: () => [host.path],
    documents,
    openDiff: codex.openDiff,
    showTerminal: async () => {},
  });

  context.subscriptions.push(
    log,
    createStatusBar(host),
    createAlerts({ host, isPanelVisible: views.isPanelVisible, open: views.open }),
    scheduleOnboarding(context),
    host.onOwnership(() => {
      if (host.inbox.open().length > 0) views.present();
      for (const sample of host.inbox.all().filter(({ caller }) => caller.id === SAMPLE_CALLER))
        reportFailure(import("./editor/inbox/sample").then(({ collectSample }) => collectSample(host.inbox, sample)));
    }),
    ...registerCommands({ host, views, codex, documents, log }),
    ...[registerMcpServer(host.workspace) ?? []].flat(),
  );
  shutDown = () => views.close().finally(() => host.stop());
  await host.start().catch(showError);

  return {
    version: 1,
    ask: async (request, options) =>
      (await import("./editor/extension-ask")).askForExtension(host.inbox, request, options),
    runCodex: codex.runForExtension,
  };
}

export function deactivate(): Promise<void> | undefined {
  return shutDown?.();
}
