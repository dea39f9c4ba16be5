import * as z from "zod";
import { messageOf } from "../../base/errors";
import { Refusal, type Failure } from "../../decisions/refusal";
import type { ToolResult } from "../../protocol/mcp";
import { NotConfined } from "../runs/failure";
import { Stopped } from "../runs/run-log";

const failure: z.ZodType<Failure["error"]> = z.object({
  code: z.string(),
  message: z.string(),
  temporary: z.boolean(),
  retry_after_ms: z.number().nullable(),
  repair: z.object({ next_step: z.string() }),
});

const job = z.object({
  id: z.string().regex(/^job-[0-9a-f]+$/),
  tool: z.enum(["codex_consult", "codex_review_changes", "codex_delegate"]),
  owner: z.string(),
  /** The label of the agent that started it. */
  agent: z.string(),
  argumentsHash: z.string(),
  root: z.string(),
  repository: z.string().optional(),
  createdAt: z.number(),
  status: z.enum([
    "awaiting_consent",
    "running",
    "awaiting_review",
    "applying",
    "completed",
    "failed",
    "cancelled",
    "interrupted",
  ]),
  result: z.record(z.string(), z.unknown()).optional(),
  error: failure.optional(),
  change: z
    .object({
      base: z.string(),
      tree: z.string(),
      /** The trees are in a repository of the job's own. In format 1 they are in the person's. */
      isRaw: z.boolean().default(false),
      modes: z.record(z.string(), z.number()).optional(),
      files: z.array(z.string()),
      digest: z.string(),
      context: z.string(),
    })
    .optional(),
});

export const JOB_VERSION = 2;
export const jobRecord = z.object({ job });
export type Job = z.infer<typeof job>;

export function isFinished({ status }: Job): boolean {
  return ["completed", "failed", "cancelled", "interrupted"].includes(status);
}

export function refusalFor(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof Stopped) return new Refusal("job_cancelled", "The user stopped this job.");
  return new Refusal(error instanceof NotConfined ? "codex_not_confined" : "codex_failed", messageOf(error));
}

const STATUS_BY_CODE: Partial<Record<Refusal["code"], Job["status"]>> = {
  job_cancelled: "cancelled",
  consent_refused: "cancelled",
  consent_withdrawn: "cancelled",
  job_interrupted: "interrupted",
};

/** The job as an error ends it. A diff that it has stays in its result, and is no longer up for review. */
export function endedBy(error: unknown, each: Job): Job {
  const refusal = refusalFor(error);
  const result = each.change ? { ...each.result, outcome: "discarded" } : each.result;
  return { ...each, result, status: STATUS_BY_CODE[refusal.code] ?? "failed", error: refusal.toFailure().error };
}

export function summaryOf(each: Job) {
  return {
    job_id: each.id,
    tool: each.tool,
    status: each.status,
    created_at: new Date(each.createdAt).toISOString(),
    result_available: each.result !== undefined,
    poll_after_ms: isFinished(each) ? null : 5_000,
  };
}

export function resultOfJob(each: Job): ToolResult {
  return { ok: !each.error, ...summaryOf(each), result: each.result, error: each.error };
}
