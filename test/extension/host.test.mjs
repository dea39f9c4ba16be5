import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { root } from "../../scripts/paths.mjs";
import { Editor } from "../support/editor.mjs";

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

  const remote = (path) => `vscode-remote://${new URL(editor.server.url).host}${path}`;
  const payload = [
    ["extensionDevelopmentPath", remote(root)],
    ["extensionTestsPath", remote(join(root, "test", "extension", "suite.cjs"))],
  ];
  await page.goto(
    `${editor.server.url}/?folder=${editor.scratch.folder("project")}&payload=${encodeURIComponent(JSON.stringify(payload))}`,
  );
  expect(await exited, log.join("\n")).toBe(0);
});
