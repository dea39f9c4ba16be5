import { expect, test } from "vitest";
import { withEditor } from "../support/editor/with-editor";
import { LONG_PLAN } from "../support/forms";

const rig = withEditor(() => ({ viewport: { width: 1280, height: 720 }, settings: { "askUser.keepPanelOpen": true } }));
const numbered = (count) => Array.from({ length: count }, (_, at) => `${at + 1}`);
const checked = async () => (await rig.window.form.locator(".preset:has(:checked) .label").allTextContents()).join();

async function show(request) {
  const { decision_id } = await rig.agent.ask({ ...request, wait_seconds: 0 });
  await rig.window.formOf(request.question ?? request.questions[0].question);
  await rig.window.form.locator("h1").click();
  return () => rig.agent.call("await_decision", { decision_id });
}

async function pressKeys(...keys) {
  for (const key of keys) await rig.window.page.keyboard.press(key);
}

test.each([
  ["1,3", 30, "1,3"],
  ["1, 3 5", 30, "1,3,5"],
  ["1-4", 30, "1,2,3,4"],
  ["15", 12, ""],
])("typing %j outside the selector, in a list of %i, ticks %j", async (typed, count, ticked) => {
  await show({ question: `Which of ${typed}?`, options: numbered(count), multi_select: true });
  await rig.window.page.keyboard.type(typed);
  expect(await checked()).toBe(ticked);
});

test.each([false, true])(
  "Tab leads from a pick through its note to the next question (multiple: %s)",
  async (multi_select) => {
    const questions = [
      { question: `First, ${multi_select}?`, options: ["A", "B", "C"], multi_select },
      { question: "Second?", options: ["X", "Y"] },
    ];
    await show({ questions });
    await pressKeys("1", "Tab", "Tab", "2");
    expect(await checked()).toBe("A,Y");
    await pressKeys("Backspace");
    expect(await checked()).toBe("A");
    await rig.window.form.locator("input:checked").focus();
    await pressKeys("ArrowDown", "Space");
    expect(await checked()).toBe(multi_select ? "A,B" : "B");
  },
);

test("a title beside questions is shown as sent, and moves no line of the context", async () => {
  const title = "Fix *all* of a_b & <c>";
  const receipt = await show({
    title,
    context: "- one\n- two",
    questions: [{ question: "Titled?", options: ["Yes"] }],
  });
  expect(await rig.window.form.getByRole("heading", { level: 2 }).textContent()).toBe(title);
  await rig.window.comment("line 2", "This one");
  await rig.window.answer("Titled?", "Yes");
  expect((await receipt()).comments).toMatchObject([{ line: 2, quote: "- two" }]);
});

test("a web link opens as it was written", async () => {
  const { page, form } = rig.window;
  const url = "https://example.com/tree/fix%2F12?q=a%23b%2Bc%26d";
  await show({ question: "Seen it?", context: `It is [there](${url}).` });
  // The editor either gives the address to `open`, or opens a blank tab and sets its location.
  await page.evaluate(() => {
    globalThis.open = (href) => (globalThis.opened = { location: { href } });
  });
  await form.getByRole("link", { name: "there" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Open", exact: true }).click();
  await expect.poll(() => page.evaluate(() => globalThis.opened?.location.href)).toBe(url);
});

test("switching between Formatted and As sent keeps the line that was at the top", async () => {
  const { form } = rig.window;
  await show({ question: "Long?", context: LONG_PLAN });
  const topLine = () =>
    form.locator(".context").evaluate((box) => {
      const isSeen = (row) => row.getBoundingClientRect().bottom > box.getBoundingClientRect().top + 8;
      return Number([...box.querySelectorAll("[data-from]")].find(isSeen).dataset.from);
    });
  for (const [view, top] of [
    ["As sent", 900],
    ["Formatted", 400],
  ]) {
    await form.locator(".context").evaluate((box, to) => box.scrollTo({ top: to }), top);
    const line = await topLine();
    expect(line).toBeGreaterThan(10);
    await rig.window.press(view);
    await expect.poll(async () => Math.abs((await topLine()) - line), { timeout: 3_000 }).toBeLessThanOrEqual(1);
  }
});

test("a blank comment is not counted, and goes when it is left", async () => {
  const { form } = rig.window;
  await show({ question: "Blank?", context: "- one\n- two" });
  await rig.window.comment("line 1", "Kept");
  await form.getByRole("button", { name: "Comment on line 2" }).click();
  await form.locator(".comment textarea").pressSequentially(" x");
  await form.getByRole("button", { name: "2 comments" }).waitFor();
  await pressKeys("Backspace");
  expect(await form.locator(".comment textarea:focus").inputValue()).toBe(" ");
  expect(await form.locator(".tools .more .link").first().textContent()).toBe("1 comment");
  await rig.window.press("As sent");
  await expect.poll(() => form.locator(".comment p").allTextContents()).toEqual(["Kept"]);
});

test("deleting a record from history keeps the search", async () => {
  const { window } = rig;
  for (const question of ["Pear one?", "Pear two?"]) {
    const receipt = await show({ question, options: ["Yes"] });
    await window.answer(question, "Yes");
    await receipt();
  }
  await window.command("Ask User: Show History");
  await window.input.fill("pear");
  await window.row("Pear one?").hover();
  await window.row("Pear one?").getByLabel("Delete This Record").click();
  await window.page.locator(".monaco-dialog-box").getByRole("button", { name: "Delete" }).click();
  await window.row("Pear two?").waitFor();
  expect([await window.input.inputValue(), await window.rows.count()]).toEqual(["pear", 1]);
  await pressKeys("Escape");
});
