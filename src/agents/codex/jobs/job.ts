import * as z from "zod";
import type { Failure } from "../../../decisions/refusal";
import type { ToolResult } from "../../../protocol/mcp";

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
    .object({ base: z.string(), tree: z.string(), files: z.array(z.string()), digest: z.string(), context: z.string() })
    .optional(),
});

export const JOB_VERSION = 1;
export const jobRecord = z.object({ job });
export type Job = z.infer<typeof job>;

export function isFinished({ status }: Job): boolean {
  return ["completed", "failed", "cancelled", "interrupted"].includes(status);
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
