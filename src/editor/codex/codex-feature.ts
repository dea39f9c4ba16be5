import { rm } from "node:fs/promises";
import { join } from "node:path";
import * as vscode from "vscode";
import type { CodexService } from "../../codex/jobs/service";
import type { CodexRunHandle, CodexRunOptions } from "../../api";
import { listFolder } from "../../base/files";
import { plural } from "../../base/visible-text";
import { WINDOW_CLOSED } from "../../decisions/inbox";
import type { Run } from "../../decisions/runs";
import type { ToolCall, ToolResult } from "../../protocol/mcp";
import { hasUnfinishedJobs, unfinishedPlansPath } from "../../storage/unfinished-jobs";
import type { WorkspaceHost } from "../../windows/workspace-host";
import type { Documents } from "../documents";
import { offer, reportFailure } from "../report";
import { followTranscripts, showTranscript } from "./transcript";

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
    const firstRun = host.runs.onChange(() => {
      firstRun.dispose();
      reportFailure(import("./runs").then(({ showRunStatus }) => context.subscriptions.push(showRunStatus(host.runs))));
    });
    context.subscriptions.push(followTranscripts());
  }

  readonly commands = {
    "askUser.planWithCodex": async () => (await import("./plan-command")).planWithCodex(this.host),
    "askUser.resumeCodex": async () =>
      (await import("./plan-command")).resumeCodex(this.host, this.context.workspaceState),
    "askUser.showCodexRuns": async () => (await import("./runs")).showRuns(this.host),
    "askUser.moveClaudeToCodex": async () => (await import("./transfer-command")).moveClaudeConversation(),
  };

  readonly serve = async (call: ToolCall): Promise<ToolResult> => (await this.#openService()).serve(call);

  readonly runForExtension = async (options: CodexRunOptions): Promise<CodexRunHandle> =>
    (await import("./codex")).runForExtension(this.host, options);

  /** `workspacePath` is the storage of the workspace that has the job, which may be another window's. */
  readonly openDiff = async (workspacePath: string, job: string, file: string): Promise<void> =>
    (await import("./codex")).openDiff(this.documents(), workspacePath, job, file);

  /** The run may be another window's. */
  readonly showTranscript = (run: Run): Promise<void> => showTranscript(run.transcript);

  #openService(): Promise<CodexService> {
    return (this.#service ??= import("./codex").then((codex) => codex.openCodexService(this.host)));
  }

  async #settleUnfinished(): Promise<void> {
    const { host } = this;
    const { cutOff } = host.inbox;
    const cancelled = cutOff > 0 ? ` That cancelled ${plural(cutOff, "open decision")}.` : "";
    const plans = await listFolder(unfinishedPlansPath(host.path));
    if (plans.length > 0) {
      const Resume = async () => (await import("./plan-command")).resumeCodex(host, undefined, plans);
      const { tell } = await import("./tell");
      tell(host, `The window was reloaded or closed while Codex was running.${cancelled}`, { Resume });
    } else if (cancelled) {
      offer(`${WINDOW_CLOSED}${cancelled}`, "Show History", () =>
        vscode.commands.executeCommand("askUser.showHistory"),
      );
    }
    for (const id of plans) await rm(join(unfinishedPlansPath(host.path), id), { recursive: true, force: true });
    if (await hasUnfinishedJobs(host.path)) await this.#openService();
  }
}
