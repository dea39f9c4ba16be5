import * as z from "zod";
import type { AskReceipt } from "../api";

// The one declaration of what a caller gets back. The field names are public API.

const text = z.string().optional();

export const answerSchema = z.object({
  id: z.string(),
  answer: z.union([z.string(), z.array(z.string())]),
  custom: z.literal(true).optional(),
  note: text,
});

export const sentCommentSchema = z.object({
  file: text,
  line: z.int(),
  end_line: z.int(),
  quote: z.string(),
  text: z.string(),
});

export const receiptSchema = answerSchema
  .omit({ id: true })
  .partial()
  .extend({
    ok: z.literal(true),
    decision_id: z.string(),
    scope_digest: z.string(),
    status: z.enum(["pending", "dismissed", "answered", "declined", "superseded", "cancelled"]),
    answers: z.array(answerSchema).optional(),
    comments: z.array(sentCommentSchema).optional(),
    images: z.array(z.object({ path: z.string(), mime_type: z.string() })).optional(),
    superseded_by: text,
    reason: text,
    hint: text,
    replayed: z.literal(true).optional(),
    also_ready: z.array(z.string()).optional(),
    via: z.literal("client_form").optional(),
  });

export type Answer = z.infer<typeof answerSchema>;
export type SentComment = z.infer<typeof sentCommentSchema>;

/** `api.ts` imports nothing, so it spells out its part of the receipt. This fails to compile if the two differ. */
type HeldTo<Ours extends AskReceipt & Record<Exclude<keyof AskReceipt, keyof Ours>, never>> = Ours;
export type Receipt = HeldTo<z.infer<typeof receiptSchema>>;
