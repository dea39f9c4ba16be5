import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { root } from "../../scripts/paths.mjs";
import { statusOf, withEditor } from "../support/editor/with-editor";
import { FORMS, LONG_PLAN } from "../support/forms";
import { startModel, use } from "../support/model";
import { runClaude, runCli } from "../support/real-agents";

const model = await startModel();
afterAll(model.stop);
const rig = withEditor((editor) => {
  mkdirSync(join(editor.scratch.folder("project"), "src"));
  writeFileSync(join(editor.scratch.folder("project"), "src", "sessions.ts"), "// 1\n// 2\n// 3\n");
  return { viewport: { width: 1280, height: 720 }, settings: { "askUser.keepPanelOpen": true } };
});
const options = ["Approve", "Revise"];
const many = Array.from({ length: 14 }, (_, at) => `Option ${at + 1}`);
const button = (name) => rig.window.form.getByRole("button", { name, exact: true });
const checked = () => rig.window.form.locator(".preset:has(:checked) .label").allTextContents();

async function show(request) {
  const { decision_id } = await rig.agent.ask({ ...request, wait_seconds: 0 });
  await rig.window.formOf((request.question ?? request.questions[0].question).slice(0, 11));
  return () => rig.agent.call("await_decision", { decision_id });
}

async function enterForm() {
  await rig.window.form.locator("h1").click();
}

async function pressKeys(...keys) {
  for (const key of keys) await rig.window.page.keyboard.press(key);
}

/** How many lines of text lie wholly inside the context's box. */
function linesInView(context) {
  const box = context.getBoundingClientRect();
  const middles = [];
  const texts = document.createTreeWalker(context, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const range = document.createRange();
    range.selectNode(texts.currentNode);
    for (const { top, bottom } of range.getClientRects()) {
      const isNew = middles.every((middle) => middle < top || middle > bottom);
      if (top >= box.top && bottom <= box.bottom && isNew) middles.push((top + bottom) / 2);
    }
  }
  return middles.length;
}

test("on a laptop, a person comments on a long plan, sees what changed and approves, and Claude Code hears each comment", async () => {
  const { window, editor } = rig;
  const { form } = window;
  await window.quickOpen("sessions.ts", "sessions.ts");
  await window.command("Terminal: Create New Terminal");
  await runCli(editor.userHome, ["setup", "claude", "--yes", "--no-background"]);
  const revised = LONG_PLAN.replace("4. Drop the old index", "4. Drop the old index on Friday");
  const ask = (input) => use("ask_user", { options, ...input }, "ask_user");
  model.script(
    ask({ decision_id: "v1", question: "Go ahead?", context: LONG_PLAN }),
    ask({ decision_id: "v2", question: "And now?", context: revised, supersedes: "v1" }),
  );
  const run = runClaude(editor.userHome, model, window.folder, ["-p", "go"]);
  await window.formOf("Go ahead?");
  expect(LONG_PLAN.split("\n")).toHaveLength(150);
  expect(await form.locator(".context").evaluate(linesInView)).toBeGreaterThanOrEqual(10);
  for (const part of ["legend .text", ".actions"])
    expect(await form.locator(part).evaluate((it) => it.getBoundingClientRect().bottom <= innerHeight)).toBe(true);
  // The question, its options and the text field need no scrolling.
  expect(await form.locator(".questions").evaluate((it) => it.scrollHeight - it.clientHeight)).toBe(0);

  await window.comment("line 10", "Not before Friday");
  await window.comment("line 77", "Skip this service");
  // Left open: what is being typed goes too.
  await button("Comment on line 149").click();
  await window.page.keyboard.type("Say how");
  await window.answer("Go ahead?", "Revise");

  await window.formOf("And now?");
  const comments = [
    { line: 10, end_line: 10, quote: "4. Drop the old index", text: "Not before Friday" },
    { line: 77, end_line: 77, quote: "## Service 10", text: "Skip this service" },
    { line: 149, end_line: 150, quote: "No step needs downtime.\nEach can be undone.", text: "Say how" },
  ];
  expect(model.heard()).toContain(JSON.stringify(comments).replaceAll("\\", ""));
  expect(await form.locator(".revised").allTextContents()).toEqual(["Drop the old index on Friday"]);
  await window.press("What changed");
  expect(await form.locator("ins").allTextContents()).toEqual([" on Friday"]);
  expect(await form.locator(".comment:visible").allTextContents()).toEqual([
    "Your comment on line 10 · changedNot before Friday",
    "Your comment on line 77 · not changedSkip this service",
    "Your comment on lines 149-150 · not changedSay how",
  ]);
  await window.answer("And now?", "Approve");
  expect((await run).code).toBe(0);
  expect(model.heard()).toMatch(/"decision_id":"v2"[^}]*"answer":"Approve"/);
  await window.command("Terminal: Kill All Terminals");
});

test("comments are made on a range by keyboard alone, survive a reload, can be edited and removed, and are no answer", async () => {
  const { window, editor, agent } = rig;
  const { keyboard } = window.page;
  const receipt = await show({ decision_id: "d", question: "By keyboard?", context: "- a\n- b\n- c\n- d", options });
  await enterForm();
  await pressKeys("c", "ArrowDown", "Shift+ArrowDown", "Enter");
  await keyboard.type("c 1");
  await pressKeys("Control+Enter", "ArrowDown", "c");
  await keyboard.type("to be removed");
  await pressKeys("Escape");
  await editor.draftSaved("to be removed");
  expect(await statusOf(agent, "d")).toBe("pending");
  expect(await checked()).toEqual([]);

  await window.reload();
  await window.formOf("By keyboard?");
  const card = (place) => window.form.getByRole("group", { name: `Your comment on ${place}` });
  await card("line 4").getByRole("button", { name: "Remove" }).click();
  await card("lines 2-3").getByRole("button", { name: "Edit" }).click();
  await button("Include the line above").click();
  await window.form.getByRole("textbox", { name: "Your comment on lines 1-3" }).fill("all three");
  await window.press("Decline");
  expect((await receipt()).comments).toEqual([{ line: 1, end_line: 3, quote: "- a\n- b\n- c", text: "all three" }]);
  expect(await window.form.locator(".record .comment").textContent()).toBe(
    "Comment on lines 1-3- a\n- b\n- call three",
  );
});

test("a diff is split by file, folds, opens its files, and takes comments by the file's lines", async () => {
  const { window } = rig;
  const { form } = window;
  const receipt = await show(FORMS.diff);
  expect(await form.locator("summary").allTextContents()).toEqual(["src/sessions.ts +2 −1", "db/004.sql +2 −0"]);
  const colourOf = (part) =>
    form
      .locator(part)
      .first()
      .evaluate((it) => getComputedStyle(it).color);
  expect(await colourOf(".added .hljs-string")).not.toBe(await colourOf(".added .hljs-keyword"));
  await window.comment("line 3 of src/sessions.ts (removed)", "Keep it");
  await button("Open src/sessions.ts").click();
  await window.page.locator(".statusbar").getByText("Ln 2, Col 1").waitFor();
  await form.locator("summary").first().click();
  expect(await form.getByText("Keep it").isVisible()).toBe(false);

  await button("Comment on line 1 of db/004.sql").dragTo(button("Comment on line 2 of db/004.sql"));
  await window.page.keyboard.type("Both");
  await window.answer("Commit this", "Not yet");
  expect((await receipt()).comments).toMatchObject([
    { file: "src/sessions.ts", line: 3, quote: "-const sessions = new Map<string, Session>();", text: "Keep it" },
    { file: "db/004.sql", line: 1, end_line: 2, text: "Both" },
  ]);
});

test("a selection becomes a comment, which every view of the context shows", async () => {
  const { window } = rig;
  await show({ question: "Selected?", context: "|a|\n|-|\n|first|\n|second|\n\nafter" });
  await window.form.getByText("first").dblclick({ position: { x: 4, y: 8 } });
  await window.form.getByText("second").click({ modifiers: ["Shift"] });
  await window.press("Comment");
  await window.page.keyboard.type("These rows");
  await window.press("Done");
  await window.press("As sent");
  expect(await window.form.locator(".comment .hint").textContent()).toBe("You, on lines 3-4");
  await window.press("Decline");
});

test("Open in Editor gives the context a tab with Find, beside the form", async () => {
  const { window } = rig;
  await show({ question: "In a tab?", context: LONG_PLAN });
  await window.press("Open in Editor");
  await window.page.locator(".monaco-editor.focused[data-uri$='Context.md']").waitFor();
  await pressKeys("Control+F");
  await window.page.keyboard.type("old index");
  await window.page.locator(".find-widget .matchesCount", { hasText: "of 18" }).waitFor();
  expect(await window.form.locator(".actions").isVisible()).toBe(true);
});

test("a preview follows the focus, a description has links, and an image comes from the agent's folder", async () => {
  const { window } = rig;
  const { form } = window;
  copyFileSync(join(root, "media", "icon.png"), join(window.folder, "shot.png"));
  await show({ ...FORMS.preview, context: "![The icon](shot.png)" });
  await expect.poll(() => form.getByAltText("The icon").evaluate((image) => image.naturalWidth)).toBe(128);
  expect(await form.locator(".preview").textContent()).toContain('"retries": 3');
  await form.getByRole("radio").last().focus();
  expect(await form.locator(".preview").textContent()).toContain("sync --retries 3");
  await form.getByRole("link", { name: "src/config.ts:12" }).click();
  expect(await form.getByRole("alert").textContent()).toBe("There is no file src/config.ts.");
  expect(await checked()).toEqual([]);
});

test.each([false, true])(
  "two digits pick one option, also by AZERTY keys (multiple choice: %s)",
  async (multi_select) => {
    await show({ question: `Which ${multi_select}?`, options: many, multi_select });
    await enterForm();
    const frame = await rig.window.frame();
    // In one turn of the page's own, so that a slow machine cannot put a pause between them.
    await frame.evaluate(async () => {
      for (const key of ["&", "Process"]) {
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key, code: "Digit1", bubbles: true }));
        await Promise.resolve();
      }
    });
    expect(await checked()).toEqual(["Option 11"]);
  },
);

test("a digit goes to the question in view, whose place is kept, and a long answer makes its box grow", async () => {
  const { window } = rig;
  const questions = ["First", "Second"].map((name) => ({
    question: `${name} of two?`,
    options: many.map((each) => `${name} ${each}`),
  }));
  await show({ questions });
  await window.pick("First Option 3");
  const box = window.form.locator(".questions");
  await window.form.locator("legend", { hasText: "Second" }).evaluate((it) => it.closest("fieldset").scrollIntoView());
  await pressKeys("2");
  expect(await checked()).toEqual(["First Option 3", "Second Option 2"]);

  const { height } = await window.text.last().boundingBox();
  await window.text.last().fill("line\n".repeat(6));
  expect((await window.text.last().boundingBox()).height).toBeGreaterThan(height * 3);
  await rig.agent.ask({ question: "Another?", wait_seconds: 0 });
  await window.form.getByText("1 of 2").waitFor();
  const place = await box.evaluate((it) => (it.scrollTop = it.scrollHeight - it.clientHeight - 70));
  for (const question of ["Another?", "Second of two?"]) {
    await button("Next decision").click();
    await window.formOf(question);
  }
  expect(place).toBeGreaterThan(100);
  expect(await box.evaluate(({ scrollTop }) => scrollTop)).toBe(place);
  await window.press("Decline");
});

test("nothing of one form reaches the next: no second click, no text and no undo", async () => {
  const { window } = rig;
  const first = await show({ question: "Double-clicked?", options });
  await rig.agent.ask({ question: "Underneath?", options: many, wait_seconds: 0 });
  await window.text.pressSequentially("private");
  const { mouse } = window.page;
  await window.press("Submit");
  await window.formOf("Underneath?");
  await window.form.locator(".preset").first().hover();
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
  expect(await first()).toMatchObject({ answer: "private" });
  expect(await checked()).toEqual([]);
  await window.text.click();
  await pressKeys("Control+Z", "Control+Shift+Z");
  expect(await window.text.inputValue()).toBe("");
});

test("an image can be chosen with a button, and a drop that holds no file says so", async () => {
  const { window } = rig;
  await show({ question: "With a picture?" });
  await (
    await window.frame()
  ).evaluate(() => {
    const dataTransfer = new DataTransfer();
    dataTransfer.setData("text/uri-list", "file:///shot.png");
    document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
  });
  expect(await window.form.getByRole("alert").textContent()).toContain("nothing was attached");
  const chooser = window.page.waitForEvent("filechooser");
  await button("Attach an image").click();
  await (await chooser).setFiles(join(root, "media", "icon.png"));
  await window.form.getByAltText("Attachment 1").waitFor();
});
