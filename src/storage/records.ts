import * as z from "zod";
import type { Draft } from "../decisions/form";
import type { Decision } from "../decisions/lifecycle";

const text = z.string().optional();
const flag = z.boolean().optional();

const question = z.object({
  id: z.string(),
  header: text,
  text: z.string(),
  presets: z.array(
    z.object({ label: z.string(), value: z.string(), description: text, group: text, recommended: flag }),
  ),
  multiSelect: z.boolean(),
  allowCustom: z.boolean(),
  confirmText: text,
  secret: flag,
  optional: flag,
  number: z.object({ integer: z.boolean(), min: z.number().optional(), max: z.number().optional() }).optional(),
});

export const callerSchema = z.object({
  id: z.string(),
  client: z.string(),
  label: z.string(),
  folder: z.string(),
  conversation: text,
  pid: z.int().positive().optional(),
  transient: flag,
});

const images = z.array(z.object({ path: z.string(), mimeType: z.enum(["image/png", "image/jpeg"]) }));
export const entriesSchema = z.array(z.object({ picked: z.array(z.int()), text: z.string(), none: flag }));

const asked = z.object({
  key: z.string().regex(/^[0-9a-f]{24}$/),
  revision: z.int(),
  id: z.string(),
  caller: callerSchema,
  form: z.object({
    questions: z.array(question).min(1),
    listed: z.boolean(),
    context: text,
    permission: flag,
    change: z.object({ job: z.string(), files: z.array(z.string()) }).optional(),
  }),
  contentHash: z.string(),
  scopeDigest: z.string(),
  workflow: text,
  replaces: text,
  createdAt: z.number(),
  dismissals: z.array(z.object({ at: z.number(), via: z.enum(["later", "closed", "chat"]) })),
});

const ended = asked.extend({
  endedAt: z.number(),
  collected: z.object({ at: z.number(), calls: z.array(z.string()) }).optional(),
  archivedAt: z.number().optional(),
});

const answer = z.object({
  id: z.string(),
  answer: z.union([z.string(), z.array(z.string())]),
  custom: z.literal(true).optional(),
  note: text,
});

const decision: z.ZodType<Decision> = z.discriminatedUnion("status", [
  asked.extend({ status: z.enum(["pending", "dismissed"]) }),
  ended.extend({ status: z.literal("answered"), answers: z.array(answer), images }),
  ended.extend({ status: z.literal("declined"), note: text }),
  ended.extend({ status: z.literal("superseded"), by: z.string() }),
  ended.extend({ status: z.literal("cancelled"), reason: z.string() }),
]);

const draft: z.ZodType<Draft> = z.object({ entries: entriesSchema, images });

export const decisionRecord = z.object({ decision });
export const draftRecord = z.object({ draft });
export const mirroredRecord = z.object({ decision, draft: draft.optional() });
