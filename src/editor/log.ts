import * as vscode from "vscode";

/** The log output channel, made on first use. Nothing that an agent or the person wrote belongs in it. */
export class Log {
  #channel: vscode.LogOutputChannel | undefined;

  get channel(): vscode.LogOutputChannel {
    return (this.#channel ??= vscode.window.createOutputChannel("Ask User", { log: true }));
  }

  dispose(): void {
    this.#channel?.dispose();
  }
}
