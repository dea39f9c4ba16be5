import { join, relative } from "node:path";
import * as z from "zod";
import type { Inbox } from "../../../decisions/inbox";
import { Refusal } from "../../../decisions/refusal";
import { makePrivateFolder } from "../../../base/files";
import type { AppServer } from "../runs/app-server";
import { Countdown } from "../runs/countdown";
import { inboxResponder } from "../runs/inbox-route";
import type { Responder } from "../prompts/prompt";
import { configReply } from "../runs/readiness";
import { CodexRun, type RunOptions } from "../runs/run";
import { review, type Brief } from "./brief";
import type { Job } from "./job";
import { createWorktree, differenceOf, removeWorktree, type Difference } from "./worktree";

export interface Work {
  job: Job;
  brief: Brief;
  inbox: Inbox;
  codex: Pick<RunOptions, "path" | "env" | "model" | "effort">;
  folder: string;
  deadlineSeconds: number;
  signal: AbortSignal;
  onThread(threadId: string): void;
}

export function worktreeIn(folder: string): string {
  return join(folder, "tree");
}

/** Does a job's paid work. */
export async function doWork(work: Work): Promise<{ result: Record<string, unknown>; difference?: Difference }> {
  const { tool, root, repository = root } = work.job;
  if (tool === "codex_consult") return { result: { answer: await askCodex(work, root) } };
  if (tool === "codex_review_changes")
    return { result: reviewFrom(await askCodex(work, root, z.toJSONSchema(review))) };
  try {
    const worktree = await createWorktree(repository, worktreeIn(work.folder));
    const cwd = join(worktree.path, relative(repository, root));
    await makePrivateFolder(cwd);
    return { result: { summary: await askCodex(work, cwd) }, difference: await differenceOf(worktree) };
  } finally {
    await removeWorktree(repository, worktreeIn(work.folder));
  }
}

/** A reply in the wrong shape was still paid for, so it is passed on as text, with no verdict made up. */
function reviewFrom(text: string): Record<string, unknown> {
  try {
    return review.parse(JSON.parse(text));
  } catch {
    return { verdict: "unknown", confidence: "unknown", summary: text, findings: [] };
  }
}

async function askCodex(work: Work, cwd: string, outputSchema?: object): Promise<string> {
  const { job, brief, codex, deadlineSeconds } = work;
  const overdue = new AbortController();
  const deadline = new Countdown(deadlineSeconds, () =>
    overdue.abort(new Refusal("deadline_exceeded", `Codex did not finish within ${deadlineSeconds} s.`)),
  );
  const signal = AbortSignal.any([work.signal, overdue.signal]);
  const scratch = join(work.folder, "tmp");
  await makePrivateFolder(scratch);

  const respond = inboxResponder(work.inbox, `Codex, for ${job.agent}`, job.root);
  const warning =
    "**What you allow here happens outside the throwaway worktree's sandbox, and is not part of the diff that you review.**";
  const approve: Responder = (form, until) =>
    respond({ ...form, context: `${warning}\n\n${form.context ?? ""}` }, until);
  const options: RunOptions = {
    ...codex,
    cwd,
    signal,
    env: { ...codex.env, TMPDIR: scratch },
    questions: { respond, timeoutSeconds: Infinity },
    approvals: { respond: approve, timeoutSeconds: Infinity },
    threadSettings: (server) => confinement(server, work, cwd),
    onWaiting: (isWaiting) => deadline.run(!isWaiting),
  };
  deadline.run(true);
  try {
    return await CodexRun.with(options, async (run) => {
      work.onThread(run.continuation.threadId);
      return (await run.turn(brief.prompt, { mode: "default", outputSchema })).text;
    });
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    deadline.run(false);
  }
}

async function confinement(server: AppServer, { job, brief, folder }: Work, cwd: string): Promise<object> {
  const { config } = await server.request("config/read", { cwd }, configReply);
  const writes = job.tool === "codex_delegate";
  return {
    developerInstructions: brief.developerInstructions,
    ephemeral: true,
    sandbox: writes ? "workspace-write" : "read-only",
    // A read-only run cannot even ask to write.
    approvalPolicy: writes ? "on-request" : "never",
    approvalsReviewer: "user",
    config: {
      // MCP servers and apps run outside the sandbox, and ours could start another run.
      mcp_servers: Object.fromEntries(Object.keys(config.mcp_servers ?? {}).map((name) => [name, { enabled: false }])),
      features: { apps: false, plugins: false, default_mode_request_user_input: true },
      web_search: "disabled",
      sandbox_workspace_write: { network_access: false, exclude_slash_tmp: true, writable_roots: [worktreeIn(folder)] },
    },
  };
}
