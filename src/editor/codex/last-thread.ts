import type * as vscode from "vscode";

/** The Codex thread that this workspace last ran from the palette. */
export interface LastThread {
  threadId: string;
  cwd: string;
  mode: "plan" | "default";
  isRunning: boolean;
}

const KEY = "askUser.codexThread.v1";

export function readLastThread(state: vscode.Memento): LastThread | undefined {
  return state.get<LastThread>(KEY);
}

export function writeLastThread(state: vscode.Memento, thread: LastThread): void {
  // The editor refuses this while the window closes, and `isRunning` then rightly stays as it was.
  state.update(KEY, thread).then(undefined, () => {});
}
