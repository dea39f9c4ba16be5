import { FORMS } from "./forms";

const fill = (unit, size) => unit.repeat(Math.ceil(size / unit.length)).slice(0, size);
const of =
  (unit, start = "") =>
  (size) =>
    start + fill(unit, size - start.length);
const FILE = `diff --git a/src/a.ts b/src/a.ts\n--- a/src/a.ts\n+++ b/src/a.ts\n@@ -1,40 +1,40 @@\n${'-const a = find("one", 1);\n+const a = find("two", 2);\n'.repeat(40)}`;

/** The contexts that cost a renderer most. Each gives one of that many characters. */
export const WORST_CONTEXTS = {
  "a long plan": of(FORMS.plan.context),
  "a diff of many files": of(FILE),
  "a table of many rows": of("|a|b|c|\n", "|a|b|c|\n|-|-|-|\n"),
  "a table that is still formatted": of(`|${"some words ".repeat(5)}`.repeat(3) + "|\n", "|a|b|c|\n|-|-|-|\n"),
  "a list that is still formatted": of(`- ${"some more of the `words` ".repeat(8)}\n`),
  "a wide table with short rows": (size) => of("|a\n", `${fill("|a", size / 4)}\n${fill("|-", size / 4)}\n`)(size),
  "many small tables": of("|a\n|-\n\n"),
  "many references": (size) => Array.from({ length: size / 20 }, (_, at) => `[r${at}]: /a`.padEnd(19)).join("\n"),
  "many stars": of("*"),
  "stars that never close": of(`${"*a **b ".repeat(1_000)}\n\n`),
  "much emphasis": of(`${"*a* ".repeat(2_000)}\n\n`),
  "open brackets": of(`${"[a](".repeat(2_000)}\n\n`),
  "open images": of("![a]("),
  "many backticks": of(`${Array.from({ length: 130 }, (_, at) => "`".repeat(at + 1)).join("a")}\n\n`),
  "many paths": of("a/b.c:1 "),
  "many list items": of("- a\n"),
  "deep lists": of(`${"- ".repeat(500)}a\n`),
  "broken quotes": of("> # a\nb\n"),
  "many lines of code": of("a\n", "```js\n"),
  "code that is slow to colour": of(`${"a".repeat(490)}\n${"(<".repeat(240)}\n`, "```ts\n"),
  "many hunks": of("@@ -1,99999 +1,99999 @@\n+a\n"),
  "many empty diffs": of("--- a\n+++ b\n"),
  "one word": of("a"),
};
