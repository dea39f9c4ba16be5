import * as vscode from "vscode";
import type { CodexService } from "../../agents/codex/jobs/service";
import type { CodexRunHandle, CodexRunOptions } from "../../api";
import { plural } from "../../base/visible-text";
import { WINDOW_CLOSED } from "../../decisions/inbox";
import type { ToolCall, ToolResult } from "../../protocol/mcp";
import { hasUnfinishedJobs } from "../../storage/unfinished-jobs";
import type { WorkspaceHost } from "../../windows/workspace-host";
import type { Documents } from "../documents";
import { offer, reportFailure } from "../report";
import { readLastThread, writeLastThread } from "./last-thread";

/** What the rest of the extension asks of Codex. Its code loads on first use, or to settle unfinished work. */
export class CodexFeature {
  #service: Promise<CodexService> | undefined;

  constructor(
    private readonly host: WorkspaceHost,
    private readonly context: vscode.ExtensionContext,
    private readonly documents: () => Documents,
  ) {
    host.onOwnership((isOwner) => {
      if (isOwner) reportFailure(this.#settleUnfinished());
      else this.#service = undefined;
    });
  }

  readonly commands = {
    "askUser.planWithCodex": async () => (await import("./plan-command")).planWithCodex(this.#planParts()),
    "askUser.resumeCodex": async () => (await import("./plan-command")).resumeCodex(this.#planParts()),
  };

  readonly serve = async (call: ToolCall): Promise<ToolResult> => (await this.#openService()).serve(call);

  readonly runForExtension = async (options: CodexRunOptions): Promise<CodexRunHandle> =>
    (await import("./codex")).runForExtension(this.host, options);

  /** `workspacePath` is the storage of the workspace that has the job, which may be another window's. */
  readonly openDiff = async (_workspacePath: string, job: string, file: string): Promise<void> =>
    (await import("./codex")).openDiff(await this.#openService(), this.documents(), job, file);

  #planParts() {
    return { host: this.host, state: this.context.workspaceState, documents: this.documents() };
  }

  #openService(): Promise<CodexService> {
    return (this.#service ??= import("./codex").then((codex) => codex.openCodexService(this.host)));
  }

  async #settleUnfinished(): Promise<void> {
    const { workspaceState } = this.context;
    const { cutOff } = this.host.inbox;
    const thread = readLastThread(workspaceState);
    const cancelled = cutOff > 0 ? ` That cancelled ${plural(cutOff, "open decision")}.` : "";
    const run = vscode.commands.executeCommand;
    if (thread?.isRunning) {
      writeLastThread(workspaceState, { ...thread, isRunning: false });
      offer(`The window was reloaded or closed while Codex was running.${cancelled}`, "Resume", () =>
        run("askUser.resumeCodex"),
      );
    } else if (cancelled) {
      offer(`${WINDOW_CLOSED}${cancelled}`, "Show History", () => run("askUser.showHistory"));
    }
    if (await hasUnfinishedJobs(this.host.path)) await this.#openService();
  }
}
