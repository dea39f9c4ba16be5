import type { Socket } from "node:net";
import * as vscode from "vscode";
import type { Caller } from "../decisions/lifecycle";
import { askUserHome } from "../base/home";
import { realPathOf } from "../windows/routing";
import { WorkspaceHost } from "../windows/workspace-host";
import type { Log } from "./log";
import { reportFailure, warnPerson } from "./report";

export const SAMPLE_CALLER = "sample";

export function firstFolder(): string | undefined {
  return vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
}

/** A caller inside this extension host. */
export function localCaller(id: string, label: string): Caller {
  return { id, client: id, label, folder: firstFolder() ?? "" };
}

/** Ties a window host to this editor window. */
export function createWindowHost(
  context: vscode.ExtensionContext,
  log: Log,
  serve: (socket: Socket) => void,
): WorkspaceHost {
  const { workspace, window, commands } = vscode;
  const uri = (workspace.workspaceFile ?? workspace.workspaceFolders?.[0]?.uri)?.toString();
  const host = new WorkspaceHost({
    home: askUserHome(),
    // Unlike `storageUri`, this stays the same for a second window and after a crash.
    storagePath: context.globalStorageUri.fsPath,
    identity: uri ?? "no folder",
    state: context.workspaceState,
    serve,
    ping: () => commands.executeCommand("setContext", "askUser.alive", true),
    describe: async () => {
      const paths = [
        ...(workspace.workspaceFolders ?? []).map((folder) => folder.uri),
        workspace.workspaceFile ?? [],
      ].flat();
      const folders = await Promise.all(
        paths.filter(({ scheme }) => scheme === "file").map((each) => realPathOf(each.fsPath)),
      );
      return { uri, folders, name: workspace.name?.replace(/ \[.*\]$/, "") ?? "a window with no folder" };
    },
    warn: (message) => {
      log.channel.warn(message);
      warnPerson(message);
    },
  });

  let wasFocused = window.state.focused;
  context.subscriptions.push(
    window.onDidChangeWindowState(({ focused }) => {
      if (focused && !wasFocused) reportFailure(host.takeOver());
      wasFocused = focused;
    }),
    workspace.onDidChangeWorkspaceFolders(() => host.announceSoon()),
    host.onOwnership((isOwner) => isOwner || log.channel.info("Another window took this workspace over.")),
    // Only what we generate is logged: a question, an answer or even a caller's id could hold a secret.
    host.inbox.onSaved(({ decision }) => log.channel.info(`Decision ${decision.key} is ${decision.status}.`)),
  );
  return host;
}
