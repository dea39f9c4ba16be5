import { isDeepStrictEqual } from "node:util";
import { getStaticTOMLValue, ParseError, parseTOML, type AST } from "toml-eslint-parser";
import { configIn, type Config, type Fields } from "./config";
import { errorAt, lineEndOf, splice } from "./config-text";

export function tomlConfig(path: string): Config {
  const read = (text: string) => getStaticTOMLValue(parse(text));
  return configIn({ parse: read, setFields: setTomlTable, remove: removeTomlTable }, { path });
}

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

function setTomlTable(text: string, path: string[], fields: Fields): string {
  const eol = lineEndOf(text);
  const tables = tablesAt(text, path);
  const table = tables.find(({ resolvedKey }) => resolvedKey.length === path.length);
  const keyOf = (pair: AST.TOMLKeyValue) => getStaticTOMLValue(pair.key)[0] ?? "";
  const pairs = table?.body ?? [];
  const added = Object.entries(fields)
    .filter(([key, value]) => value !== undefined && !pairs.some((pair) => keyOf(pair) === key))
    .map(([key, value]) => `${eol}${key} = ${written(value)}`)
    .join("");

  const [gap, end] = text === "" ? ["", eol] : text.endsWith("\n") ? [eol, eol] : [eol + eol, ""];
  const at = table ? endOfLine(text, table.range[1]) : text.length;
  const extended = splice(text, at, at, table ? added : `${gap}[${path.join(".")}]${added}${end}`);
  const updated = pairs.reduceRight((result, pair) => {
    if (!Object.hasOwn(fields, keyOf(pair))) return result;
    const value = fields[keyOf(pair)];
    if (value === undefined) {
      const start = result.slice(0, pair.range[0]).search(/\r?\n[ \t]*$/);
      return splice(result, start, endOfLine(result, pair.range[1]));
    }
    const isSame = isDeepStrictEqual(getStaticTOMLValue(pair.value), value);
    return isSame ? result : splice(result, ...pair.value.range, written(value));
  }, extended);

  // A field to remove can also be written as a table of its own.
  const subtables = new Set(tables.flatMap(({ resolvedKey }) => resolvedKey[path.length] ?? []));
  return Object.keys(fields)
    .filter((key) => fields[key] === undefined && subtables.has(key))
    .reduce((result, key) => removeTomlTable(result, [...path, key]), updated);
}

/** A JSON string is also a TOML string. */
function written(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(written).join(", ")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, each]) => `${written(key)} = ${written(each)}`);
  return `{ ${pairs.join(", ")} }`;
}

/** Changes the last key of a table's header. */
export function renameTomlTable(text: string, path: string[], key: string): string {
  return tablesAt(text, path).reduceRight((result, table) => {
    const old = table.key.keys[path.length - 1];
    return old ? splice(result, ...old.range, written(key)) : result;
  }, text);
}

function removeTomlTable(text: string, path: string[]): string {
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
