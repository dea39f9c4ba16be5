import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { LocalDesk } from "../../../src/decisions/desk/local-desk";
import { memoryStore } from "../../../src/decisions/memory-store";
import { FormSession } from "../../../src/page/form-session";
import { createInbox, newCall } from "../../support/inbox";
import { until } from "../../support/until";

const typed = (picked, text = "", comments = []) => ({ entries: [{ picked, text }], comments });

function createDesk(store) {
  const rig = createInbox(store);
  const local = new LocalDesk(() => false);
  const images = { add: async (key) => delay(20, { path: `/${key}.png`, mimeType: "image/png" }) };
  local.add({ inbox: rig.inbox, images });
  const project = { window: "this" };
  const desk = {
    items: () => local.items().map((item) => ({ ...item, project })),
    item: (key) => desk.items().find(({ decision }) => decision.key === key),
    act: (intent) => local.act(intent),
    onChange: local.onChange,
    onSaved: (listener) =>
      local.onSaved((decision) => listener({ item: { decision, draft: rig.inbox.draftOf(decision), project } })),
  };

  /** A form whose page is a list of the messages posted to it. */
  const openForm = async (more) => {
    const posted = [];
    const surface = { imageSource: String, open() {}, close() {}, post: (message) => posted.push(message), ...more };
    const session = new FormSession(desk, surface);
    onTestFinished(() => session.dispose());
    const heard = (isIt) => until(() => posted.findLast(isIt), "a message", 5_000);
    session.present();
    const { screen } = await heard(({ type }) => type === "show");
    return { session, posted, heard, screen, record: () => heard((message) => message.screen?.kind === "record") };
  };
  return { ...rig, desk, openForm };
}

test("a form is built while its question is flushed, no caller knows of it, and it goes if the flush fails", async () => {
  let fail;
  const save = () => new Promise((_, reject) => (fail = reject));
  const { inbox, desk, ask, openForm } = createDesk({ ...memoryStore(), save });
  const asked = ask("a").catch(({ code }) => code);
  await until(() => fail, "the flush");
  const { session, posted } = await openForm();
  expect([posted[0].status.isWaitedFor, inbox.all()]).toEqual([true, []]);
  fail(new Error("The disk is full."));
  expect(await asked).toBe("storage_failed");
  await expect.poll(() => [session.shownKey, desk.items()]).toEqual([undefined, []]);
});

test("an image that is attached while its question is flushed is kept", async () => {
  const { inbox, desk, ask } = createDesk({ ...memoryStore(), save: () => delay(20) });
  const asked = ask("a");
  await new Promise((resolve) => inbox.onChange(resolve));
  const { key } = desk.items()[0].decision;
  expect(inbox.all()).toEqual([]);
  await Promise.all([asked, desk.act({ type: "attach", key, base64: "" })]);
  expect(desk.item(key).draft.images).toHaveLength(1);
});

test("a new form is shown once, and after that only its status changes", async () => {
  const { ask, openForm } = createDesk();
  await ask("a");
  const form = await openForm();
  form.session.present((await ask("b")).key);
  await form.heard(({ status }) => status.total === 2);
  expect(form.posted.map(({ type }) => type)).toEqual(["show", "status"]);
});

test("the first Submit wins, and the other form says so and keeps what was typed there", async () => {
  const { ask, openForm, inbox } = createDesk();
  const decision = await ask("a");
  const { key } = decision;
  const receipt = inbox.wait(decision, newCall());
  const [phone, panel] = [await openForm({ device: "Pixel" }), await openForm()];
  await Promise.all([
    phone.session.receive({ type: "submit", key, typed: typed([0]) }),
    panel.session.receive({ type: "submit", key, typed: typed([1], "too late") }),
  ]);
  expect(await receipt).toMatchObject({ answer: "Yes" });
  expect(await phone.record()).toMatchObject({ notice: { text: "Sent to Agent: Yes" }, unsent: undefined });
  expect(await panel.record()).toMatchObject({
    notice: { tone: "warning", text: expect.stringContaining("You answered it on Pixel: Yes") },
    unsent: "too late",
  });
  expect((await panel.heard(({ type }) => type === "problem")).text).toContain("Nothing was sent");
});

test("a draft reaches the other form, is not echoed to its own, and is not called unsent once it is sent", async () => {
  const { ask, openForm } = createDesk();
  const { key } = await ask("a");
  const [here, there] = [await openForm(), await openForm()];
  await here.session.receive({ type: "draft", key, typed: typed([], "half") });
  expect((await there.heard(({ type }) => type === "typed")).typed).toEqual(typed([], "half"));
  await here.session.receive({ type: "submit", key, typed: typed([], "half") });
  expect((await there.record()).unsent).toBeUndefined();
  expect(here.posted.filter(({ type }) => type === "typed")).toEqual([]);
});

test("a draft from elsewhere reaches a form that kept the focus, but does not overwrite what is being typed", async () => {
  const { ask, openForm, desk } = createDesk();
  const { key } = await ask("a");
  const form = await openForm();
  await form.session.receive({ type: "presence", hasFocus: true, hasRoom: true });
  await desk.act({ type: "draft", key, ...typed([], "from the phone") });
  expect((await form.heard(({ type }) => type === "typed")).typed).toEqual(typed([], "from the phone"));
  await form.session.receive({ type: "draft", key, typed: typed([], "typing here") });
  await desk.act({ type: "draft", key, ...typed([], "late from the phone") });
  await expect.poll(() => desk.item(key).draft.entries[0].text).toBe("typing here");
  expect(form.posted.filter(({ type }) => type === "typed")).toHaveLength(1);
});

test("a page that loads again gets what was typed, saved or not", async () => {
  const { ask, openForm } = createDesk();
  const { key } = await ask("a");
  const form = await openForm();
  await form.session.receive({ type: "draft", key, typed: typed([1], "just now") });
  form.posted.length = 0;
  await form.session.receive({ type: "ready" });
  expect((await form.heard(({ type }) => type === "show")).screen.typed).toEqual(typed([1], "just now"));
});

test("a decline waits for the image pasted before it, and takes the comments along", async () => {
  const { ask, openForm, collect } = createDesk();
  const decision = await ask("a", { context: "one\ntwo" });
  const { key } = decision;
  const { session } = await openForm();
  void session.receive({ type: "attach", key, base64: "" });
  await session.receive({ type: "decline", key, typed: typed([], "", [{ from: 2, to: 2, text: "No" }]) });
  expect(await collect(decision)).toMatchObject({
    images: [{ path: `/${key}.png` }],
    comments: [{ line: 2, quote: "two", text: "No" }],
  });
});

test("Take Back shows the form again with the answer as its draft", async () => {
  const { ask, openForm } = createDesk();
  const { key } = await ask("a");
  const form = await openForm();
  await form.session.receive({ type: "submit", key, typed: typed([1], "why") });
  expect((await form.record()).screen.canTakeBack).toBe(true);
  form.posted.length = 0;
  await form.session.receive({ type: "takeBack", key });
  expect((await form.heard(({ screen }) => screen?.kind === "form")).screen.typed).toEqual(typed([1], "why"));
});

test("a question with no marks is sent as text", async () => {
  const { ask, openForm, desk } = createDesk();
  const decision = await ask("a", { question: "Run `ls` *now*?" });
  expect((await openForm()).screen.rich[0].text).toBe("Run <code>ls</code> <em>now</em>?");
  await desk.act({ type: "discard", key: decision.key });
  await ask("a", { question: "Tabs and/or spaces (v1.2)?" });
  expect((await openForm()).screen.rich).toBeUndefined();
});

test.each([
  ["less than was typed here", "one", "one two three"],
  ["all that was typed here", "one two three", undefined],
])("when another device sends %s, only what did not go is called unsent", async (_, sent, unsent) => {
  const { ask, openForm, desk } = createDesk();
  const { key } = await ask("a");
  const form = await openForm();
  await form.session.receive({ type: "draft", key, typed: typed([], "one two three") });
  await expect.poll(() => desk.item(key).draft.entries[0]?.text).toBe("one two three");
  await Promise.all(["draft", "submit"].map((type) => desk.act({ type, key, ...typed([0], sent) })));
  expect((await form.record()).unsent).toBe(unsent);
});
