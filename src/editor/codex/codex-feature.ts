import { rm } from "node:fs/promises";
import { join } from "node:path";
import type * as vscode from "vscode";
import type { CodexService } from "../../codex/jobs/service";
import type { CodexRunHandle, CodexRunOptions } from "../../api";
import { listFolder } from "../../base/files";
import type { Log } from "../../base/log";
import { JobLease } from "../../codex/jobs/job-lease";
import type { Run } from "../../decisions/runs";
import type { ToolCall, ToolResult } from "../../protocol/mcp";
import { hasUnfinishedJobs, unfinishedPlansPath } from "../../storage/unfinished-jobs";
import type { WindowClient } from "../../hub/client/window-client";
import type { Documents } from "../documents";
import { reportFailure } from "../report";
import { followTranscripts, showTranscript } from "./transcript";

/** What the rest of the extension asks of Codex. Its code loads on first use, or to settle unfinished work. */
export class CodexFeature {
  readonly lease: JobLease;
  #leaseEnds = AbortSignal.abort();
  #service: Promise<CodexService> | undefined;

  constructor(
    private readonly window: WindowClient,
    private readonly context: vscode.ExtensionContext,
    private readonly documents: () => Documents,
    log: Log,
  ) {
    this.lease = new JobLease(window, log);
    this.lease.onTaken((ends) => {
      [this.#leaseEnds, this.#service] = [ends, undefined];
      reportFailure(this.#settleUnfinished());
    });
    const firstRun = window.runs.onChange(() => {
      firstRun.dispose();
      reportFailure(
        import("./runs").then(({ showRunStatus }) => context.subscriptions.push(showRunStatus(window.runs))),
      );
    });
    context.subscriptions.push(followTranscripts());
  }

  readonly commands = {
    "askUser.planWithCodex": async () => (await import("./plan-command")).planWithCodex(this.window),
    "askUser.resumeCodex": async () =>
      (await import("./plan-command")).resumeCodex(this.window, this.context.workspaceState),
    "askUser.showCodexRuns": async () => (await import("./runs")).showRuns(this.window),
    "askUser.moveClaudeToCodex": async () => (await import("./transfer-command")).moveClaudeConversation(),
  };

  readonly serve = async (call: ToolCall): Promise<ToolResult> => (await this.#openService()).serve(call);

  readonly runForExtension = async (options: CodexRunOptions): Promise<CodexRunHandle> =>
    (await import("./codex")).runForExtension(this.window, options);

  /** `workspacePath` is the storage of the workspace that has the job, which may be another window's. */
  readonly openDiff = async (workspacePath: string, job: string, file: string): Promise<void> =>
    (await import("./codex")).openDiff(this.documents(), workspacePath, job, file);

  /** The run may be another window's. */
  readonly showTranscript = (run: Run): Promise<void> => showTranscript(run.transcript);

  #openService(): Promise<CodexService> {
    const lease = { closing: this.#leaseEnds, assertOwner: this.lease.assertHeld };
    return (this.#service ??= import("./codex").then((codex) => codex.openCodexService(this.window, lease)));
  }

  async #settleUnfinished(): Promise<void> {
    const { window } = this;
    const folder = unfinishedPlansPath(window.project.path);
    const isRunning = (id: string) => [...window.runs.all(), ...window.desk.runs()].some((run) => run.id === id);
    const plans = (await listFolder(folder)).filter((id) => !isRunning(id));
    if (plans.length > 0) {
      const Resume = async () => (await import("./plan-command")).resumeCodex(window, undefined, plans);
      (await import("./tell")).tell(window, "The window was reloaded or closed while Codex was running.", { Resume });
    }
    for (const id of plans) await rm(join(folder, id), { recursive: true, force: true });
    if (await hasUnfinishedJobs(window.project.path)) await this.#openService();
  }
}
