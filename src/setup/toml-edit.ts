import { isDeepStrictEqual } from "node:util";
import { getStaticTOMLValue, ParseError, parseTOML, type AST } from "toml-eslint-parser";
import { errorAt, lineEndOf, splice } from "./config-text";

type TomlValue = string | number | string[];

function parse(text: string): AST.TOMLProgram {
  try {
    return parseTOML(text);
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    // A missing value is reported at whatever comes next, which can be lines below.
    const before = text.slice(0, error.index).trimEnd();
    throw errorAt(
      text,
      before.endsWith("=") ? before.length : error.index,
      `this is not valid TOML (${error.message})`,
    );
  }
}

export function getToml(text: string, path: string[]): unknown {
  return path.reduce((value: unknown, key) => Object(value)[key], getStaticTOMLValue(parse(text)));
}

function startsWith(path: (string | number)[], prefix: (string | number)[]): boolean {
  return prefix.every((key, index) => path[index] === key);
}

/** The table at `path` and those below it. It refuses a document that holds any of that in another form. */
function tablesAt(text: string, path: string[]): AST.TOMLTable[] {
  const body = parse(text).body[0].body;
  const tables = body.filter((node) => node.type === "TOMLTable");
  const above = tables.filter(({ resolvedKey }) => !startsWith(resolvedKey, path));
  const pairs = [
    ...body.filter((node) => node.type === "TOMLKeyValue").map((pair) => ({ pair, parent: [] })),
    ...above.flatMap((table) => table.body.map((pair) => ({ pair, parent: table.resolvedKey }))),
  ];
  for (const { pair, parent } of pairs) {
    const full = [...parent, ...getStaticTOMLValue(pair.key)];
    if (!startsWith(full, path) && !startsWith(path, full)) continue;
    throw errorAt(
      text,
      pair.range[0],
      `write ${full.slice(0, path.length).join(".")} under a [table] header of its own`,
    );
  }
  return tables.filter((table) => !above.includes(table));
}

/** Sets keys of a table, and leaves its other keys and all comments as they are. */
export function setTomlTable(text: string, path: string[], values: Record<string, TomlValue>): string {
  const eol = lineEndOf(text);
  let result = text;
  for (const [key, value] of Object.entries(values)) {
    const table = tablesAt(result, path).find(({ resolvedKey }) => resolvedKey.length === path.length);
    const pair = table?.body.find((each) => isDeepStrictEqual(getStaticTOMLValue(each.key), [key]));
    // A JSON string is also a TOML string.
    const written = Array.isArray(value)
      ? `[${value.map((item) => JSON.stringify(item)).join(", ")}]`
      : JSON.stringify(value);
    if (pair) {
      if (!isDeepStrictEqual(getStaticTOMLValue(pair.value), value))
        result = splice(result, ...pair.value.range, written);
    } else if (table) {
      const at = endOfLine(result, table.range[1]);
      result = splice(result, at, at, `${eol}${key} = ${written}`);
    } else {
      const [gap, end] = result === "" ? ["", eol] : result.endsWith("\n") ? [eol, eol] : [eol + eol, ""];
      result += `${gap}[${path.join(".")}]${eol}${key} = ${written}${end}`;
    }
  }
  return result;
}

export function removeTomlTable(text: string, path: string[]): string {
  if (getToml(text, path) === undefined) return text;
  return tablesAt(text, path).reduceRight((result, { range: [start, end] }) => {
    const before = result.slice(0, start).replace(/[ \t]*$/, "");
    const after = result.slice(endOfLine(result, end));
    // Its lines go, and the blank line that set it off. A file that ended without a line break does so again.
    if (after === "") return before.replace(/(\r?\n){0,2}$/, "");
    return before.replace(/(?<=\n)\r?\n$/, "") + after.replace(/^\r?\n/, "");
  }, text);
}

function endOfLine(text: string, offset: number): number {
  return offset + text.slice(offset).search(/\r?\n|$/);
}
