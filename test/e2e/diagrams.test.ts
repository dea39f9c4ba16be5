import { join } from "node:path";
import { expect, test } from "vitest";
import { root } from "../../scripts/paths.mjs";
import { ALERTS, DIAGRAMS, inFence } from "../support/diagrams";
import { withEditor } from "../support/editor/with-editor";

const rig = withEditor(() => ({ viewport: { width: 1280, height: 720 }, settings: { "askUser.keepPanelOpen": true } }));
const pictures = () => rig.window.form.locator(".picture img");
/** For a person to look at. Nothing compares them. */
const keepPicture = (name) => rig.window.page.screenshot({ path: join(root, ".scratch", "pictures", `${name}.png`) });

async function show(question, context) {
  const { decision_id } = await rig.agent.ask({ question, context, options: ["Yes", "No"], wait_seconds: 0 });
  await rig.window.formOf(question);
  return () => rig.agent.call("await_decision", { decision_id });
}

test("a diagram is drawn on first use, and takes comments as a whole and on a line of its source", async () => {
  const { window } = rig;
  const loadsLibrary = async () =>
    (await window.frame()).evaluate(() => performance.getEntries().some(({ name }) => name.includes("diagrams.js")));
  await window.command("Terminal: Create New Terminal");
  await show("Plain?", "No diagram here.");
  expect(await loadsLibrary()).toBe(false);
  await window.answer("Plain?", "Yes");

  const source = 'flowchart LR\n  A[List<T>] --> B[Cache]\n  click A "https://example.com"';
  const receipt = await show("Like this?", `The plan\n\n${inFence(source)}\n\n> [!WARNING]\n> It drops the index.`);
  await expect.poll(() => pictures().evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
  expect(await loadsLibrary()).toBe(true);
  expect(await pictures().getAttribute("alt")).toBe("Diagram: List<T>, Cache");
  expect(await window.form.locator(".context :is(a, svg)").count()).toBe(0);
  await window.comment("line 3", "Too simple");
  expect(await window.form.getByText("A[List<T>]").isVisible()).toBe(false);
  await keepPicture("diagram-comment");
  await window.form.getByText("Mermaid source").click();
  await window.comment("line 5", "No cache");
  await window.answer("Like this?", "No");
  expect((await receipt()).comments).toMatchObject([
    { line: 3, end_line: 7, text: "Too simple" },
    { line: 5, quote: "  A[List<T>] --> B[Cache]", text: "No cache" },
  ]);
  expect(window.consoleMessages.filter((text) => /Content.Security/.test(text))).toEqual([]);
});

test("a diagram that would lose a label shows its source, and says why", async () => {
  await show("Lost?", inFence("sequenceDiagram\n  A->>B: fixes #12"));
  await rig.window.form.getByText("Not drawn: a drawing would leave out “12”.").waitFor();
  expect(await rig.window.form.getByText("fixes #12").isVisible()).toBe(true);
  expect(await pictures().count()).toBe(0);
  await keepPicture("diagram-not-drawn");
});

test("diagrams and alerts follow the theme, and pass the accessibility checks in each", async () => {
  const { window } = rig;
  await show("Readable?", `${inFence(DIAGRAMS.flowchart)}\n\n${ALERTS}`);
  const drawings = [];
  for (const [theme, kind] of [
    ["Light Modern", "vscode-light"],
    ["Dark Modern", "vscode-dark"],
    ["Light High Contrast", "vscode-high-contrast-light"],
    ["Dark High Contrast", "vscode-high-contrast"],
  ]) {
    await window.setTheme(theme);
    expect(await window.violations(kind)).toEqual([]);
    await expect.poll(() => pictures().getAttribute("src")).not.toBe(drawings.at(-1));
    drawings.push(await pictures().getAttribute("src"));
    await keepPicture(`diagram-${kind}`);
  }
});
