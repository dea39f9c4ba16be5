import * as vscode from "vscode";
import { Away, type AwayParts } from "../../away/away";
import { warnPerson } from "../report";
import { awaySettings, tokenKey } from "./away-settings";

export function startAway(context: vscode.ExtensionContext, parts: Pick<AwayParts, "window" | "log" | "home">): Away {
  let settings = awaySettings();
  const away = new Away({
    ...parts,
    storagePath: context.globalStorageUri.fsPath,
    extensionPath: context.extensionUri.fsPath,
    settings: () => settings,
    tokenOf: (origin) => context.secrets.get(tokenKey(origin)),
    warn: warnPerson,
  });
  context.subscriptions.push(
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (!change.affectsConfiguration("askUser")) return;
      settings = awaySettings();
      away.review();
    }),
  );
  away.review();
  return away;
}
