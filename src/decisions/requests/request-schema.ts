import * as z from "zod";
import { fields } from "./arguments";

// The model pays for these descriptions on every request, so they are terse.

const option = z.union([
  z.string(),
  fields({
    label: z.string(),
    value: z.string().optional(),
    description: z.string().optional(),
    group: z.string().optional(),
    recommended: z.boolean().optional(),
    preview: z.string().optional().describe("Markdown shown while the option has the focus."),
  }),
]);

export const questionArguments = fields({
  id: z.string().optional(),
  header: z.string().optional(),
  question: z.string(),
  options: z.array(option).optional(),
  multi_select: z.boolean().optional(),
  allow_custom: z.boolean().optional(),
});

const waitSeconds = z.number().optional().describe("Limits this call, never the decision. 0 returns at once.");

export const askArguments = fields({
  question: z.string().optional().describe("Plain text. Required unless questions is given."),
  options: z.array(option).optional().describe("Every feasible choice. Omit for free text."),
  multi_select: z.boolean().optional(),
  allow_custom: z
    .boolean()
    .optional()
    .describe("Typed text may replace an option. Default true, but false with scope_digest."),
  confirm_text: z.string().optional().describe("The user must type exactly this. Excludes options."),
  questions: z.array(questionArguments).optional().describe("Up to 10 on one form, in place of question."),
  context: z.string().optional().describe("Markdown shown above: the report, plan or diff being decided."),
  decision_id: z.string().optional().describe("Your name for it. The same id and content rejoin it."),
  scope_digest: z
    .string()
    .regex(/^[0-9a-f]{64}$/, "must be 64 hex digits in lower case; omit it to have one computed")
    .optional()
    .describe("SHA-256 that binds target, action and inventory."),
  supersedes: z.string().optional().describe("The decision_id that this one replaces."),
  workflow: z.string().optional().describe("Allows one open decision under this name."),
  wait_seconds: waitSeconds,
});

/** Agents' own tools take a title. So does ours, without spending the model's tokens on saying so. */
export const acceptedAskArguments = fields({ ...askArguments.shape, header: z.string().optional() });

export const awaitArguments = fields({ decision_id: z.string(), wait_seconds: waitSeconds });
export const withdrawArguments = fields({ decision_id: z.string() });
export const noArguments = fields({});
