import * as vscode from "vscode";
import { askUserHome } from "../base/home";
import { realPathOf } from "../base/paths";
import { WindowHost, type WindowParts } from "../windows/window-host";
import { warnPerson } from "./report";
import { settings } from "./settings";

export const SAMPLE_CALLER = "sample";

export function firstFolder(): string | undefined {
  return vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
}

/** Ties a window host to this editor window. */
export function createWindowHost(
  context: vscode.ExtensionContext,
  parts: Pick<WindowParts, "log" | "serveCodexCall">,
): WindowHost {
  const { workspace, window, commands } = vscode;
  const uri = (workspace.workspaceFile ?? workspace.workspaceFolders?.[0]?.uri)?.toString();
  const host = new WindowHost({
    ...parts,
    home: askUserHome(),
    // Unlike `storageUri`, this stays the same for a second window and after a crash.
    storagePath: context.globalStorageUri.fsPath,
    identity: uri ?? "no folder",
    state: context.workspaceState,
    showsNotices: () => settings.finishedTurns,
    isFocused: () => window.state.focused,
    showTerminal: async (pids) => (await import("./inbox/terminals")).revealTerminal(pids),
    ping: () => commands.executeCommand("setContext", "askUser.alive", true),
    describe: async () => {
      const paths = [
        ...(workspace.workspaceFolders ?? []).map((folder) => folder.uri),
        workspace.workspaceFile ?? [],
      ].flat();
      const folders = paths.filter(({ scheme }) => scheme === "file").map((each) => realPathOf(each.fsPath));
      return { uri, folders, name: workspace.name?.replace(/ \[.*\]$/, "") ?? "a window with no folder" };
    },
    warn: warnPerson,
  });

  let wasFocused = window.state.focused;
  context.subscriptions.push(
    window.onDidChangeWindowState(({ focused }) => {
      if (focused && !wasFocused) void host.takeOver();
      else if (focused !== wasFocused) host.review();
      wasFocused = focused;
    }),
    workspace.onDidChangeWorkspaceFolders(host.review),
  );
  return host;
}
