import * as vscode from "vscode";
import { pauseChoices, pauseEndWords } from "../../away/pause-times";
import type { WindowClient } from "../../hub/client/window-client";
import { isPaused } from "../../page/inbox-desk";

export async function pauseOrResume(window: WindowClient): Promise<void> {
  const { desk } = window;
  const now = new Date();
  const lengths = pauseChoices(now).map(({ label, endFrom }) => ({
    label,
    description: `until ${pauseEndWords(endFrom(now), now, vscode.env.language)}`,
    // The list may have stood open for a while.
    until: () => endFrom(new Date()),
  }));
  const rows = isPaused(desk) ? [{ label: "$(bell) Resume", until: () => 0 }, ...lengths] : lengths;
  const picked = await vscode.window.showQuickPick(rows, {
    title: isPaused(desk)
      ? `Paused until ${pauseEndWords(desk.pausedUntil, now, vscode.env.language)}`
      : "Pause Ask User",
    placeHolder: "Nothing opens, sounds or is pushed during a pause. The inbox keeps it all.",
  });
  if (picked) await window.pause(picked.until());
}
