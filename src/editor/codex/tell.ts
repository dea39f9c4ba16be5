import * as vscode from "vscode";
import { BadConfig, CodexFailure } from "../../codex/runs/failure";
import { messageOf } from "../../base/errors";
import type { WindowClient } from "../../hub/client/window-client";
import { isOwn } from "../../decisions/desk/desk";
import { isPaused } from "../../page/inbox-desk";
import { showBesidePanel } from "../columns";
import { asLabel, asNotification } from "../plain-text";
import { reportFailure } from "../report";

const STATUS_MESSAGE_MS = 15_000;

type Buttons = Record<string, () => unknown>;

/**
 * Tells how a run ended. While a form waits, a notification could cover its buttons, so the status bar says it.
 * The person may miss that, so a failure is told again, in full, once no form waits. After a pause, all is told.
 */
export function tell(window: WindowClient, message: string, buttons: Buttons = {}, isError = false): void {
  const isFormWaiting = () => window.desk.items().some((item) => isOwn(item) && item.decision.status === "pending");
  const mustWait = () => isFormWaiting() || isPaused(window.desk);
  if (!mustWait()) return notify(message, buttons, isError);
  vscode.window.setStatusBarMessage(`${isError ? "$(error) " : ""}${asLabel(message, 100)}`, STATUS_MESSAGE_MS);
  if (!isError && !isPaused(window.desk)) return;
  const changes = window.desk.onChange(() => {
    if (mustWait()) return;
    changes.dispose();
    notify(message, buttons, isError);
  });
}

function notify(message: string, buttons: Buttons, isError: boolean): void {
  const show = isError ? vscode.window.showErrorMessage : vscode.window.showInformationMessage;
  reportFailure(
    show(asNotification(message), ...Object.keys(buttons)).then((pressed) => pressed && buttons[pressed]?.()),
  );
}

/** Says why Codex could not be used, with a button that leads to the cause. */
export function explainFailure(error: unknown): void {
  notify(messageOf(error), remediesFor(error), true);
}

export function remediesFor(error: unknown): Buttons {
  const file = error instanceof BadConfig ? error.file : undefined;
  if (file !== undefined) return { "Open File": () => showBesidePanel(vscode.Uri.file(file)) };
  if (!(error instanceof CodexFailure && error.code === "not_installed")) return {};
  // The setting belongs to the machine, so a remote window's user settings do not list it.
  const command = `workbench.action.${vscode.env.remoteName ? "openRemoteSettings" : "openSettings"}`;
  return { "Open Settings": () => vscode.commands.executeCommand(command, { query: "askUser.codex.path" }) };
}
