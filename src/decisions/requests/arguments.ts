import * as z from "zod";
import { toDotPath } from "zod/v4/core";
import { oneLine } from "../../base/visible-text";
import { LIMITS } from "../limits";
import { invalid, Refusal } from "../refusal";
import { translate } from "./dialects";
import { fieldMeantBy } from "./near-miss";
import { isBlank, isRecord, parseKeepingDigits } from "./sent-values";

export { isRecord };

/** Parses a tool's arguments, or refuses them with the field and the fix. */
export function parseArguments<Schema extends z.ZodObject>(schema: Schema, sent: unknown): z.infer<Schema> {
  const result = schema.safeParse(tolerate(schema, sent ?? {}, []), { reportInput: true });
  if (result.success) return result.data;
  const sentences = result.error.issues.slice(0, 5).map((issue) => explain(issue, []));
  throw invalid(sentences.join(" "));
}

/** An object that refuses unknown fields by listing the valid ones, and naming those that seem to be meant. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape) {
  const valid = Object.keys(shape);
  const advice = (unknown: string[]) => {
    const meant = new Set(unknown.flatMap((name) => fieldMeantBy(name, valid) ?? []));
    const list = valid.length > 0 ? `Valid fields: ${valid.join(", ")}.` : "This tool takes none.";
    return meant.size > 0 ? `${list} Did you mean ${[...meant].join(" and ")}?` : list;
  };
  return z.strictObject(shape, {
    error: (issue) => (issue.code === "unrecognized_keys" ? advice(issue.keys) : undefined),
  });
}

type Path = PropertyKey[];

const MOST_FIELDS = 50;
const MOST_ENTRIES = new Map<unknown, number>([
  ["options", LIMITS.options],
  ["questions", LIMITS.questions],
]);

/**
 * Repairs what models send when its meaning is plain. Whatever is not is left for the schema to refuse.
 * A list or an object is counted first, so that too large a one costs no time.
 */
function tolerate(schema: z.core.$ZodType, value: unknown, path: Path): unknown {
  if (schema instanceof z.ZodOptional) return tolerate(schema.unwrap(), value, path);
  if (schema instanceof z.ZodUnion) {
    const branch = schema.options.find((option) => option instanceof z.ZodObject === isRecord(value));
    return branch ? tolerate(branch, value, path) : value;
  }
  if (schema instanceof z.ZodObject) return tolerateObject(schema.shape, value, path);
  if (schema instanceof z.ZodString) return typeof value === "number" ? digitsOf(value, path) : value;
  if (schema instanceof z.ZodArray) {
    const decoded = decode(value, parseKeepingDigits);
    const list = isRecord(decoded) && schema.element instanceof z.ZodObject ? [decoded] : decoded;
    if (!Array.isArray(list)) return value;
    checkCount(path, list.length, MOST_ENTRIES.get(path.at(-1)) ?? Infinity, "entries");
    return list.map((item, index) => tolerate(schema.element, item, [...path, index]));
  }
  if (schema instanceof z.ZodBoolean) return decode(value, (text) => JSON.parse(text.toLowerCase()));
  return schema instanceof z.ZodNumber ? decode(value, JSON.parse) : value;
}

function tolerateObject(shape: z.ZodRawShape, value: unknown, path: Path): unknown {
  const isBareQuestion = typeof value === "string" && path.at(-2) === "questions";
  const sent = isBareQuestion ? { question: value } : value;
  if (!isRecord(sent)) return sent;
  checkCount(path, Object.keys(sent).length, MOST_FIELDS, "fields");
  const entries = Object.entries(translate(sent, Object.keys(shape))).flatMap(([name, given]): [string, unknown][] => {
    const field = Object.hasOwn(shape, name) ? shape[name] : undefined;
    if (!field) return [[name, given]];
    const repaired = tolerate(field, given, [...path, name]);
    return isBlank(repaired) ? [] : [[name, repaired]];
  });
  return Object.fromEntries(entries);
}

function checkCount(path: Path, count: number, limit: number, noun: string): void {
  if (count <= limit) return;
  throw new Refusal("limit_exceeded", `${toDotPath(path) || "The call"} has ${count} ${noun}: send at most ${limit}.`);
}

/** A number this large may have been rounded before it got here. */
function digitsOf(number: number, path: Path): string {
  if (Math.abs(number) <= Number.MAX_SAFE_INTEGER) return String(number);
  throw invalid(`${toDotPath(path)} is too large a number to be exact: send it as a string.`);
}

function decode(value: unknown, parse: (text: string) => unknown): unknown {
  try {
    return typeof value === "string" ? parse(value) : value;
  } catch {
    // Left as it was sent, so that the schema refuses it with a message that names the field.
    return value;
  }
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
