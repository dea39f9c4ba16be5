import * as z from "zod";

const value = z.union([z.string(), z.array(z.string())]);
const note = z.string().optional();

/** The fields of a receipt or failure that the command line acts on. */
export const outcomeSchema = z.union([
  z.object({ error: z.object({ code: z.string(), message: z.string() }) }),
  z.object({
    decision_id: z.string(),
    status: z.enum(["pending", "dismissed", "answered", "declined", "superseded", "cancelled"]),
    answer: value.optional(),
    answers: z.array(z.object({ id: z.string(), answer: value, note })).optional(),
    images: z.array(z.object({ path: z.string() })).optional(),
    note,
    reason: note,
  }),
]);
