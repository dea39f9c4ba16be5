import * as z from "zod";
import { receiptSchema } from "../decisions/receipt-schema";

/** A receipt, or the fields of a failure that a script or a hook acts on. */
export const outcomeSchema = z.union([
  z.object({ error: z.object({ code: z.string(), message: z.string() }) }),
  receiptSchema,
]);
