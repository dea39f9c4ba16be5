import { parse, visit, type ParseError } from "jsonc-parser";
import { configIn, type Config } from "./config";
import { errorAt, splice } from "./config-text";
import { parseJson, removeJson, setJson } from "./json-edit";

interface Options {
  /** What the agent's own parser stumbles on. */
  refuses?: ("comments" | "trailing commas" | "byte order mark")[];
  /** How many keys on the way to a removed entry stay, though they are left empty. */
  keepDepth?: number;
  lock?: string;
}

export function jsonConfig(path: string, { refuses = [], keepDepth = 0, lock }: Options = {}): Config {
  // Nearly every config is plain JSON, which the built-in parser reads several times faster.
  let plainText: string | undefined;
  const config: Config = configIn(
    {
      parse: (text) => {
        try {
          const content: unknown = JSON.parse(text);
          plainText = text;
          return content;
        } catch {
          // Not plain JSON. The slower parser accepts comments, and names the line of a real error.
          return parseJson(text);
        }
      },
      setFields: (text, at, fields) =>
        withOthersFolded(text, at, (folded) =>
          Object.entries(fields).reduce(
            (result, [key, value]) =>
              value === undefined ? removeJson(result, [...at, key], at.length) : setJson(result, [...at, key], value),
            folded,
          ),
        ),
      remove: (text, at) => withOthersFolded(text, at, (folded) => removeJson(folded, at, keepDepth)),
      beyondAgent: (text, bom) => {
        if (bom && refuses.includes("byte order mark")) return "which starts with a byte order mark";
        config.parse(text);
        if (text === plainText) return undefined;
        const comment = refuses.includes("comments") && firstError(text, { disallowComments: true });
        if (comment) return errorAt(text, comment.offset, "a comment").message;
        const comma = refuses.includes("trailing commas") && firstError(text, { allowTrailingComma: false });
        return comma ? errorAt(text, text.lastIndexOf(",", comma.offset), "a trailing comma").message : undefined;
      },
    },
    { path, lock },
  );
  return config;
}

function firstError(text: string, strictness: object): ParseError | undefined {
  const errors: ParseError[] = [];
  parse(text, errors, { allowEmptyContent: true, allowTrailingComma: true, ...strictness });
  return errors[0];
}

const FOLD_ABOVE_CHARACTERS = 20_000;

/**
 * Each step of an edit parses the text anew. So in a large file, each run of top-level properties that the edit is not
 * about is swapped for one short property meanwhile.
 */
function withOthersFolded(text: string, [key]: string[], edit: (text: string) => string): string {
  if (text.length < FOLD_ABOVE_CHARACTERS) return edit(text);
  const runs = runsBeside(text, key).map(({ start, end }, index) => ({ start, end, mark: `"\\u0000${index}":0` }));
  const folded = runs.reduceRight((result, { start, end, mark }) => splice(result, start, end, mark), text);
  try {
    return runs.reduceRight(
      (result, { start, end, mark }) => result.replace(mark, () => text.slice(start, end)),
      edit(folded),
    );
  } catch {
    // Fails again, with the line that the problem has in the file.
    return edit(text);
  }
}

function runsBeside(text: string, key: string | undefined): { start: number; end: number }[] {
  const runs: { start: number; end: number }[] = [];
  let run: (typeof runs)[number] | undefined;
  let depth = 0;
  // Returning false skips the calls for all that is inside.
  const opened = () => ++depth === 1;
  const passed = (offset: number, length: number) => run && (run.end = offset + length);
  const closed = (offset: number, length: number) => --depth === 1 && passed(offset, length);
  visit(
    text,
    {
      onObjectBegin: opened,
      onArrayBegin: opened,
      onObjectEnd: closed,
      onArrayEnd: closed,
      onLiteralValue: (_value, offset, length) => passed(offset, length),
      onObjectProperty: (name, offset) => {
        if (name === key) run = undefined;
        else if (!run) runs.push((run = { start: offset, end: offset }));
      },
    },
    { allowTrailingComma: true },
  );
  return runs;
}
