import type { Socket } from "node:net";
import * as vscode from "vscode";
import type { CodexService } from "../codex/jobs/service";
import { WINDOW_CLOSED } from "../decisions/inbox";
import { plural } from "../decisions/visible-text";
import { hasUnfinishedJobs } from "../storage/unfinished-jobs";
import type { WindowHost } from "../windows/window-host";
import { Documents } from "./documents";
import { readLastThread, writeLastThread } from "./last-thread";
import { offer, reportFailure } from "./report";
import { SAMPLE_CALLER } from "./window";

/** The parts that cost time to load: the provider and Codex. Each loads on first use, or to settle unfinished work. */
export class Features {
  #documents: Documents | undefined;
  #codex: Promise<CodexService> | undefined;
  #cutOff = 0;

  constructor(
    private readonly host: WindowHost,
    private readonly context: vscode.ExtensionContext,
  ) {
    host.inbox.onSaved(({ decision }) => {
      if (decision.status === "cancelled" && decision.reason === WINDOW_CLOSED) this.#cutOff++;
    });
    host.onOwnership((isOwner) => {
      if (isOwner) reportFailure(this.#settleUnfinished());
      else this.#codex = undefined;
    });
  }

  get documents(): Documents {
    if (!this.#documents) this.context.subscriptions.push((this.#documents = new Documents()));
    return this.#documents;
  }

  async serve(socket: Socket): Promise<void> {
    const { serveConnection } = await import("../mcp/provider");
    serveConnection(socket, {
      window: this.host,
      serveCodexCall: async (call) => (await this.#codexService()).serve(call),
    });
  }

  readonly openDiff = async (job: string, file: string): Promise<void> =>
    (await import("./codex")).openDiff(await this.#codexService(), this.documents, job, file);

  #codexService(): Promise<CodexService> {
    return (this.#codex ??= import("./codex").then((codex) => codex.openCodexService(this.host)));
  }

  async #settleUnfinished(): Promise<void> {
    const { inbox, path } = this.host;
    const { workspaceState } = this.context;
    const thread = readLastThread(workspaceState);
    const cancelled = this.#cutOff > 0 ? ` That cancelled ${plural(this.#cutOff, "open decision")}.` : "";
    this.#cutOff = 0;
    const run = vscode.commands.executeCommand;
    if (thread?.isRunning) {
      writeLastThread(workspaceState, { ...thread, isRunning: false });
      offer(`The window was reloaded or closed while Codex was running.${cancelled}`, "Resume", () =>
        run("askUser.resumeCodex"),
      );
    } else if (cancelled) {
      offer(`${WINDOW_CLOSED}${cancelled}`, "Show History", () => run("askUser.showHistory"));
    }
    for (const sample of inbox.all().filter(({ caller }) => caller.id === SAMPLE_CALLER)) {
      (await import("./sample")).collectSample(inbox, sample);
    }
    if (await hasUnfinishedJobs(path)) await this.#codexService();
  }
}
