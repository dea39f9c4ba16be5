import { isDeepStrictEqual } from "node:util";
import {
  createScanner,
  getNodeValue,
  parse,
  parseTree,
  printParseErrorCode,
  type Node,
  type ParseError,
} from "jsonc-parser";
import { unlessItFails } from "../../base/errors";
import { valueAt } from "./config";
import { errorAt, lineEndOf, splice } from "./config-text";

// jsonc-parser finds the places. Its own `modify` reformats neighbouring entries and drops their comments.

const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };

function parsedBy<Result>(
  parser: (text: string, errors: ParseError[], options: object) => Result,
  text: string,
): Result {
  const errors: ParseError[] = [];
  const result = parser(text, errors, LENIENT);
  if (!errors[0]) return result;
  const problem = printParseErrorCode(errors[0].error)
    .replace(/\B[A-Z]/g, " $&")
    .toLowerCase();
  throw errorAt(text, errors[0].offset, `this is not valid JSON (${problem})`);
}

/** Reads JSON that may have comments and trailing commas. */
export function parseJson(text: string): unknown {
  return parsedBy(parse, text);
}

function rootOf(text: string): Node | undefined {
  const root = parsedBy(parseTree, text);
  if (root && root.type !== "object") throw errorAt(text, root.offset, "expected a JSON object");
  return root;
}

/** A number is the place of an existing item in a list. */
type Path = (string | number)[];

function nodeAt(text: string, path: Path): Node | undefined {
  let node = rootOf(text);
  for (const key of path) {
    if (!node || node.type === "null") return undefined;
    node = typeof key === "number" ? node.children?.[key] : memberOf(text, node, key);
  }
  return node;
}

function memberOf(text: string, node: Node, key: string): Node | undefined {
  if (node.type !== "object") throw errorAt(text, node.offset, `expected an object that can hold "${key}"`);
  const [first, second] = node.children?.filter((property) => property.children?.[0]?.value === key) ?? [];
  if (second) throw errorAt(text, second.offset, `"${key}" appears twice`);
  return first?.children?.[1];
}

function valueOf(node: Node): unknown {
  return structuredClone(getNodeValue(node));
}

export function getJson(text: string, path: string[]): unknown {
  const node = nodeAt(text, path);
  return node && valueOf(node);
}

export function setJson(text: string, path: Path, value: unknown): string {
  const node = nodeAt(text, path);
  if (node && isDeepStrictEqual(valueOf(node), value)) return text;
  if (node) return splice(text, node.offset, endOf(node), render(text, value, indentAt(text, node.offset)));
  const key = path.at(-1);
  if (key === undefined)
    return `${text}${text.trim() ? lineEndOf(text) : ""}${render(text, value, "")}${lineEndOf(text)}`;
  const parent = nodeAt(text, path.slice(0, -1));
  if (parent?.type === "object") return append(text, parent, `${JSON.stringify(key)}: `, value);
  return setJson(text, path.slice(0, -1), { [key]: value });
}

/** Also removes each container that this empties, short of the first `keepDepth` keys of the path. */
export function removeJson(text: string, path: Path, keepDepth = 0): string {
  const node = nodeAt(text, path);
  const member = node?.parent?.type === "property" ? node.parent : node;
  return member ? pruned(remove(text, member), path.slice(0, -1), keepDepth) : text;
}

/** A removal takes with it the lists and objects that it empties. This puts back those that were empty in `original`. */
export function withEmptyContainersOf(original: string, beforeRemoval: string, afterRemoval: string): string {
  // The built-in parser is several times faster, and reads nearly every config.
  const read = (text: string) => unlessItFails((): unknown => JSON.parse(text)) ?? parseJson(text);
  const restore = (text: string, path: string[], [was, had, has]: unknown[]): string => {
    if (typeof was !== "object" || was === null || had === undefined) return text;
    const keys = Object.keys(was);
    if (keys.length === 0) return has === undefined ? setJson(text, path, was) : text;
    const below = (key: string) => [was, had, has].map((value) => valueAt(value, [key]));
    return Array.isArray(was) ? text : keys.reduce((result, key) => restore(result, [...path, key], below(key)), text);
  };
  return restore(afterRemoval, [], [original, beforeRemoval, afterRemoval].map(read));
}

/** Makes `item` the one member of a list that `isOurs`, or with no item removes those that are. */
export function setJsonItem(
  text: string,
  path: string[],
  { item, isOurs, keepDepth = 0 }: { item: unknown; isOurs: (member: unknown) => boolean; keepDepth?: number },
): string {
  const list = nodeAt(text, path);
  if (!list || list.type === "null") return item === undefined ? text : setJson(text, path, [item]);
  if (list.type !== "array") throw errorAt(text, list.offset, "expected a list");
  const ours = list.children?.filter((member) => isOurs(valueOf(member))) ?? [];
  const stale = ours.find((member) => !isDeepStrictEqual(valueOf(member), item));
  if (!stale) return item === undefined || ours.length > 0 ? text : append(text, list, "", item);
  const without = remove(text, stale);
  return pruned(setJsonItem(without, path, { item, isOurs, keepDepth }), path, keepDepth);
}

function pruned(text: string, path: Path, keepDepth: number): string {
  const node = nodeAt(text, path);
  const isEmpty = node?.length === 2 && node.children?.length === 0;
  return isEmpty && path.length > keepDepth ? removeJson(text, path, keepDepth) : text;
}

function append(text: string, container: Node, prefix: string, value: unknown): string {
  const last = container.children?.at(-1);
  const close = endOf(container) - 1;
  const at = text.slice(0, close).trimEnd().length;
  const isOneLine = !text.slice(container.offset, close).includes("\n");
  const outer = indentAt(text, container.offset);
  const indent = last && !isOneLine ? indentAt(text, last.offset) : outer + indentUnit(text);
  const eol = lineEndOf(text);
  const entry =
    last && isOneLine ? ` ${prefix}${JSON.stringify(value)}` : `${eol}${indent}${prefix}${render(text, value, indent)}`;
  if (!last) return splice(text, at, close, `${entry}${eol}${outer}`);
  if (commaAfter(text, last) !== undefined) return splice(text, at, at, `${entry},`);
  return splice(splice(text, at, at, entry), endOf(last), endOf(last), ",");
}

function remove(text: string, node: Node): string {
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const ownComma = commaAfter(text, node);
  let result = ownComma === undefined ? text : splice(text, ownComma, ownComma + 1);

  const spaceStart = text.slice(0, node.offset).trimEnd().length;
  // The line break before it may end a comment, so it stays unless another follows.
  const keepsBreak =
    text.slice(spaceStart, node.offset).includes("\n") && !/^[ \t]*\r?\n/.test(result.slice(endOf(node)));
  result = splice(result, keepsBreak ? node.offset : spaceStart, endOf(node));

  const commaBefore = ownComma === undefined && previous ? commaAfter(text, previous) : undefined;
  if (commaBefore !== undefined) result = splice(result, commaBefore, commaBefore + 1);
  const inside = (node.parent?.offset ?? 0) + 1;
  return result.slice(0, inside) + result.slice(inside).replace(/^\s+(?=[\]}])/, "");
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function render(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentUnit(text)).replaceAll("\n", lineEndOf(text) + indent);
}

function indentUnit(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))?.[0] ?? "";
}

function endOf(node: Node): number {
  return node.offset + node.length;
}
