import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { bundled } from "../../scripts/bundle.mjs";
import { root } from "../../scripts/paths.mjs";
import { Editor } from "../support/editor/editor";

const editor = new Editor();
afterAll(() => editor.stop());

test("the suite passes inside the extension host", async () => {
  await editor.start({ extensions: [], settings: { "askUser.codex.path": join(editor.userHome, "codex") } });
  const page = await editor.browser.newPage();
  const log = [];
  await page.exposeFunction("codeAutomationLog", (_, args) => log.push(args.join(" ")));
  let exit;
  const exited = new Promise((resolve) => (exit = resolve));
  await page.exposeFunction("codeAutomationExit", exit);

  // The editor hands its API only to CommonJS, and the same API only to files inside the extension.
  const suite = await bundled("test/extension/suite.ts");
  const entry = join(dirname(suite), "entry.cjs");
  writeFileSync(
    entry,
    'exports.run = async () => (await import("./main.mjs")).run(require("vscode"), () => Object.keys(require.cache));',
  );
  const remote = (path) => `vscode-remote://${new URL(editor.server.url).host}${path}`;
  const payload = [
    ["extensionDevelopmentPath", remote(root)],
    ["extensionTestsPath", remote(entry)],
  ];
  await page.goto(
    `${editor.server.url}/?folder=${editor.scratch.folder("project")}&payload=${encodeURIComponent(JSON.stringify(payload))}`,
  );
  expect(await exited, log.join("\n")).toBe(0);
});
