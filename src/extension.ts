import type * as vscode from "vscode";
import type { AskUserApi } from "./api";
import { AwayFeature } from "./editor/away/away-feature";
import { CodexFeature } from "./editor/codex/codex-feature";
import { registerCommands } from "./editor/commands";
import { registerMcpServer, scheduleOnboarding } from "./editor/connect/onboarding";
import { Documents } from "./editor/documents";
import { Views } from "./editor/form/views";
import { createAlerts } from "./editor/inbox/alerts";
import { Sidebar } from "./editor/inbox/sidebar";
import { showCounts } from "./editor/inbox/status-bar";
import { LogChannel } from "./editor/log";
import { reportFailure } from "./editor/report";
import { createWindowHost, firstFolder, SAMPLE_CALLER } from "./editor/window";

let shutDown: (() => Promise<void>) | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<AskUserApi> {
  const channel = new LogChannel();
  let made: Documents | undefined;
  const documents = () => {
    if (!made) context.subscriptions.push((made = new Documents()));
    return made;
  };
  const window = createWindowHost(context, { log: channel.log, serveCodexCall: (call) => codex.serve(call) });
  const { own, desk } = window;
  const codex: CodexFeature = new CodexFeature(own, context, documents);
  const views = new Views({
    desk,
    documents,
    extensionUri: context.extensionUri,
    openDiff: codex.openDiff,
    storagePaths: () => window.storagePaths(),
    showTerminal: async (item) => (await import("./editor/inbox/terminals")).showTerminalOf(item, window),
  });
  own.inbox.onArriving((key) => views.present(key));
  const inbox = { desk, window, views, showTranscript: codex.showTranscript };
  const sidebar = new Sidebar(inbox);
  const away = new AwayFeature(window, context, channel.log);

  const resume = () => {
    if (own.inbox.open().length > 0) views.present();
    for (const sample of own.inbox.all().filter(({ caller }) => caller.id === SAMPLE_CALLER)) {
      reportFailure(import("./editor/sample").then(({ collectSample }) => collectSample(own.inbox, sample)));
    }
  };
  context.subscriptions.push(
    channel,
    sidebar,
    showCounts(inbox, sidebar),
    createAlerts(inbox),
    scheduleOnboarding(context, desk, channel.log),
    own.onOwnership(resume),
    ...registerCommands(
      { ...inbox, documents, showLog: channel.show },
      sidebar.commands,
      codex.commands,
      away.commands,
    ),
    ...[registerMcpServer(own.workspace) ?? []].flat(),
  );
  shutDown = () => Promise.allSettled([views.close(), away.dispose()]).then(() => window.stop());
  await window.takeOver();

  return {
    version: 1,
    ask: async (request, options) =>
      (await import("./bridge/extension-ask")).askForExtension(
        { workspace: own.workspace, folder: firstFolder() ?? "" },
        request,
        options,
      ),
    runCodex: async (options) => {
      if (!own.isOwner) await window.takeOver();
      if (!own.isOwner) throw new Error("Codex is running for this folder in another window. Try again when it ends.");
      return codex.runForExtension(options);
    },
  };
}

export function deactivate(): Promise<void> | undefined {
  return shutDown?.();
}
