import { existsSync } from "node:fs";
import * as vscode from "vscode";
import { askUserHome, bridgeLogPath } from "../base/home";
import { createLog } from "../base/log";

/** The log's output channel, made on first use. */
export class LogChannel {
  #channel: vscode.LogOutputChannel | undefined;

  readonly log = createLog((line) => this.#open().info(line));

  readonly show = async (): Promise<void> => {
    const bridges = bridgeLogPath(askUserHome());
    if (existsSync(bridges)) this.#open().info(`Agents' bridges have noted their troubles in ${bridges}`);
    this.#open().show();
  };

  dispose(): void {
    this.#channel?.dispose();
  }

  #open(): vscode.LogOutputChannel {
    return (this.#channel ??= vscode.window.createOutputChannel("Ask User", { log: true }));
  }
}
