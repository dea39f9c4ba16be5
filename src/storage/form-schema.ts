import * as z from "zod";
import { MARKS, type Approval, type Mark } from "../decisions/approvals/approval";
import type { Form } from "../decisions/form";

const text = z.string().optional();
const flag = z.boolean().optional();

const question = z.object({
  id: z.string(),
  heading: text,
  header: text,
  text: z.string(),
  presets: z.array(
    z.object({
      label: z.string(),
      value: z.string(),
      description: text,
      group: text,
      recommended: flag,
      preview: text,
    }),
  ),
  multiSelect: z.boolean(),
  allowCustom: z.boolean(),
  confirmText: text,
  secret: flag,
  optional: flag,
  number: z.object({ integer: z.boolean(), min: z.number().optional(), max: z.number().optional() }).optional(),
});

export const questionnaire = z.object({ questions: z.array(question).min(1), listed: z.boolean(), context: text });

const marks = z.array(z.custom<Mark>((mark) => typeof mark === "string" && Object.hasOwn(MARKS, mark)));
const argument = z.object({ name: z.string(), value: z.string(), isJson: flag, target: text, marks });

const fileEdit = z.object({
  effect: z.enum(["create", "edit", "overwrite", "delete", "move"]),
  path: z.string(),
  movesTo: text,
  target: text,
  diff: text,
  note: text,
  marks,
});

const action = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("command"),
    steps: z.array(z.object({ text: z.string(), marks })),
    headline: z.object({ text: z.string(), program: text, more: z.int() }).optional(),
  }),
  z.object({ type: z.literal("edits"), files: z.array(fileEdit), request: z.array(argument) }),
  z.object({ type: z.literal("tool"), name: z.string(), title: text }),
]);

const offer = z.object({
  value: z.string(),
  effect: z.enum(["once", "session", "always", "deny"]),
  label: z.string(),
  description: text,
  marks: marks.optional(),
});

const approval: z.ZodType<Approval> = z.object({
  action,
  arguments: z.array(argument),
  folder: text,
  subagent: text,
  reason: text,
  marks,
  notes: z.array(z.string()),
  offers: z.array(offer),
});

export const formSchema: z.ZodType<Form> = z.discriminatedUnion("kind", [
  questionnaire.extend({ kind: z.literal("question") }),
  questionnaire.extend({ kind: z.literal("plan") }),
  questionnaire.extend({ kind: z.literal("change"), job: z.string(), files: z.array(z.string()) }),
  z.object({ kind: z.literal("approval"), approval }),
]);
