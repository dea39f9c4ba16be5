import * as vscode from "vscode";
import { messageOf } from "../base/errors";
import { asNotification } from "./plain-text";

const TIME_TO_READ_MS = 10_000;
let warnedAt = -Infinity;

/** Moves the notifications into the notification centre, unless one is a warning that has only just come. */
export function hideToasts(): void {
  if (performance.now() - warnedAt > TIME_TO_READ_MS) void vscode.commands.executeCommand("notifications.hideToasts");
}

export function showError(error: unknown): void {
  if (error instanceof vscode.CancellationError) return;
  void vscode.window.showErrorMessage(asNotification(`Ask User: ${messageOf(error)}`));
}

export function inform(message: string): void {
  void vscode.window.showInformationMessage(asNotification(message));
}

export function warnPerson(message: string): void {
  warnedAt = performance.now();
  void vscode.window.showWarningMessage(asNotification(`Ask User: ${message}`));
}

/** For work that nothing awaits: its failure still reaches the person. */
export function reportFailure(work: PromiseLike<unknown>): void {
  work.then(undefined, showError);
}

/** Shows a notification with one button, and acts if it is pressed. */
export function offer(message: string, button: string, act: () => unknown): void {
  reportFailure(
    vscode.window.showInformationMessage(asNotification(message), button).then((pressed) => pressed && act()),
  );
}
