import fc from "fast-check";
import { expect, test } from "vitest";
import { literal } from "../../../src/agents/codex/prompts/prompt";
import { fenced, visible } from "../../../src/base/visible-text";
import { linkTarget } from "../../../src/page/context/link-target";
import { renderContext } from "../../../src/page/context/markdown";

test("invisible characters are spelled out, and ordinary text is left alone", () => {
  expect(visible("a\u202Eb\u200Bc\u{E0041}\u001B\r")).toBe("a‹U+202E›b‹U+200B›c‹U+E0041›‹U+001B›‹U+000D›");
  const ordinary = "👨‍👩‍👧 ❤️ 1️⃣ می‌خواهم 日本語\r\n\tend";
  expect(visible(ordinary)).toBe(ordinary);
});

test.each([
  ["src/a.ts:12", { kind: "file", path: "src/a.ts", line: 12 }],
  ["a.ts:12:3", { kind: "file", path: "a.ts", line: 12, column: 3 }],
  ["my%20dir/a.ts#L4-L9", { kind: "file", path: "my dir/a.ts", line: 4 }],
  ["file:///c:/a.ts:2", { kind: "file", path: "c:/a.ts", line: 2 }],
  ["https://example.com/a", { kind: "web", url: "https://example.com/a" }],
  ["command:workbench.action.quit", undefined],
  ["command%3Aworkbench.action.quit", { kind: "file", path: "command%3Aworkbench.action.quit" }],
  ["javascript:alert(1)", undefined],
  ["vscode://publisher.name/run", undefined],
  ["//host/share/a.ts", undefined],
  ["file://host/share", undefined],
])("the link %s leads to %j", (href, target) => {
  expect(linkTarget(href)).toEqual(target);
});

test("tables, task lists, diffs and file links are rendered", () => {
  const html = renderContext(
    "- [x] done\n\n|a|\n|-:|\n|see README.md and src/a.ts:3|\n\n```diff\n--- a\n+++ b\n--- gone\n+new\n```",
  );
  expect(html).toContain('<li class="task"><input type="checkbox" disabled aria-label="Done" checked>done');
  expect(html).toContain('<td class="right">see README.md and <a href="#" data-href="src/a.ts:3"');
  expect([...html.matchAll(/class="line (\w*)"/g)].map(([, kind]) => kind)).toEqual([
    "meta",
    "meta",
    "removed",
    "added",
  ]);
});

test("a diff with no fence is shown as the same diff with one", () => {
  const diff =
    "diff --git a/a.py b/a.py\nindex 1..2\n--- a/a.py\n+++ b/a.py\n@@ -1,4 +1,3 @@\n # check\n\n-    log(__name__)\n+    run(*a, *b)";
  for (const [before, after] of [
    ["", ""],
    ["Commit this?\n", "\n\n- a list\n- after it"],
    ["# Title\n\n", "\nThat is all."],
  ]) {
    for (const bare of [diff, diff.slice(diff.indexOf("--- ")), diff.slice(diff.indexOf("@@"))]) {
      const expected = renderContext(before + fenced(bare, "diff") + after);
      expect(renderContext(before + bare + after)).toBe(expected);
      expect(renderContext((before + bare + after).replaceAll("\n", "\r\n"))).toBe(expected);
    }
  }
});

test.each([
  "build/*.o\nsrc/*.tmp",
  "src/**/*.ts and test/**/*.mjs",
  "**/*.log **/*.tmp",
  "a/__init__.py",
  "2*3*4",
  "rm a/* b/*",
])("%j keeps its lines and its marks", (text) => {
  expect(renderContext(text)).toBe(`<p>${text.replaceAll("\n", "<br>\n")}</p>\n`);
});

test("emphasis and a range of lines are still understood", () => {
  expect(renderContext("**Note:** *not* _this_ (**a.ts**)")).toBe(
    "<p><strong>Note:</strong> <em>not</em> <em>this</em> (<strong>a.ts</strong>)</p>\n",
  );
  expect(renderContext("src/b.txt:3-9")).toContain(">src/b.txt:3-9</a>");
});

const pieces = [
  "<script>",
  "<img src=x onerror=a>",
  "![a](http://x/y)",
  "[a](",
  "command:x",
  "javascript:x",
  ")",
  '"',
  "`",
  "```",
  "\n",
  "\n\n",
  "- [ ] ",
  "|",
  "&#x202E;",
  "a.ts:1",
  "*",
  "# ",
  "\n@@ -1 +1 @@\n",
  "<",
  ">",
];
const markdown = fc.array(fc.constantFrom(...pieces), { maxLength: 25 }).map((parts) => parts.join(""));
const tagsIn = (html) => html.match(/<[^>]*>/g) ?? [];

test("no context yields a tag or attribute outside a small set", () => {
  const allowed =
    /^<\/?(p|a|em|strong|s|code|pre|span|ul|ol|li|input|h[2-6]|hr|br|blockquote|table|thead|tbody|tr|th|td)( (href="#"|(data-href|title|class|type|aria-label|start)="[^"]*"|disabled|checked))*>$/;
  fc.assert(
    fc.property(markdown, (text) => {
      const html = renderContext(text);
      expect(tagsIn(html).filter((tag) => !allowed.test(tag))).toEqual([]);
      expect(html).not.toMatch(/\u202E|data-href="(command|javascript):/);
    }),
    { seed: 3, numRuns: 1_000 },
  );
});

test("text that is fenced or made literal cannot become markup", () => {
  fc.assert(
    fc.property(markdown, (text) => {
      expect(tagsIn(renderContext(fenced(text)))).toEqual(["<pre>", "<code>", "</code>", "</pre>"]);
      expect(tagsIn(renderContext(literal(text))).filter((tag) => !/^<\/?(p|br|a)\b/.test(tag))).toEqual([]);
    }),
    { seed: 4, numRuns: 300 },
  );
});
