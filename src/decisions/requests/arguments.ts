import * as z from "zod";
import { toDotPath } from "zod/v4/core";
import { oneLine } from "../../base/visible-text";
import { invalid } from "../refusal";

/** Parses a tool's arguments, or refuses them with the field and the fix. */
export function parseArguments<Schema extends z.ZodObject>(schema: Schema, sent: unknown): z.infer<Schema> {
  const result = schema.safeParse(tolerate(schema, sent ?? {}), { reportInput: true });
  if (result.success) return result.data;
  const sentences = result.error.issues.slice(0, 5).map((issue) => explain(issue, []));
  throw invalid(sentences.join(" "));
}

/** An object that refuses unknown fields by listing the valid ones. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape) {
  const valid = `Valid fields: ${Object.keys(shape).join(", ")}.`;
  return z.strictObject(shape, { error: (issue) => (issue.code === "unrecognized_keys" ? valid : undefined) });
}

/** The names that agents' own question tools use for our fields. */
const ALIASES = new Map([
  ["multiSelect", "multi_select"],
  ["allowCustom", "allow_custom"],
  ["title", "question"],
]);

/** Mends what models send when its meaning is plain. Whatever is not is left for the schema to refuse. */
function tolerate(schema: z.core.$ZodType, value: unknown): unknown {
  if (schema instanceof z.ZodOptional) return tolerate(schema.unwrap(), value);
  if (schema instanceof z.ZodUnion) {
    const branch = schema.options.find((option) => option instanceof z.ZodObject === isRecord(value));
    return branch ? tolerate(branch, value) : value;
  }
  if (schema instanceof z.ZodObject) return isRecord(value) ? tolerateFields(schema.shape, value) : value;
  if (schema instanceof z.ZodString) return typeof value === "number" ? String(value) : value;
  const decoded = typeof value === "string" ? decode(value, schema instanceof z.ZodBoolean) : value;
  if (schema instanceof z.ZodArray) {
    return Array.isArray(decoded) ? decoded.map((item) => tolerate(schema.element, item)) : value;
  }
  return schema instanceof z.ZodBoolean || schema instanceof z.ZodNumber ? decoded : value;
}

function tolerateFields(shape: z.ZodRawShape, sent: Record<string, unknown>): Record<string, unknown> {
  const entries = Object.entries(sent).flatMap(([sentName, sentValue]): [string, unknown][] => {
    const alias = ALIASES.get(sentName);
    const name = alias !== undefined && alias in shape && isBlank(sent[alias]) ? alias : sentName;
    const field = Object.hasOwn(shape, name) ? shape[name] : undefined;
    if (!field) return [[name, sentValue]];
    const value = tolerate(field, sentValue);
    return isBlank(value) ? [] : [[name, value]];
  });
  return Object.fromEntries(entries);
}

function decode(text: string, ignoreCase: boolean): unknown {
  try {
    return JSON.parse(ignoreCase ? text.toLowerCase() : text);
  } catch {
    return text;
  }
}

function isBlank(value: unknown): boolean {
  if (typeof value === "string") return value.trim() === "";
  return value === null || value === undefined || (Array.isArray(value) && value.length === 0);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

const TYPE_NAMES: Record<string, string> = {
  array: 'a JSON array, such as ["A", "B"]',
  boolean: "true or false",
  number: "a number",
  object: "an object",
  string: "a string",
};

function explain(issue: z.core.$ZodIssue, parent: PropertyKey[]): string {
  const path = [...parent, ...issue.path];
  const field = toDotPath(path) || "The arguments";
  switch (issue.code) {
    case "unrecognized_keys": {
      const names = oneLine(issue.keys.join(", "), 200);
      return `Unknown field${path.length > 0 ? ` in ${field}` : ""}: ${names}. ${issue.message}`;
    }
    case "invalid_type":
      if (issue.input === undefined) return `${field} is required and must not be blank.`;
      return `${field} must be ${TYPE_NAMES[issue.expected] ?? issue.expected}.`;
    case "invalid_union": {
      const inner = isRecord(issue.input) ? issue.errors.at(-1)?.[0] : undefined;
      return inner ? explain(inner, path) : `${field} must be a string or an object with a label.`;
    }
    case "invalid_value":
      return `${field} must be one of: ${issue.values.join(", ")}.`;
    default:
      return `${field} ${issue.message}.`;
  }
}
