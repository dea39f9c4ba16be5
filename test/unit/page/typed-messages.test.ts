// The fifth promise in a Message box. Two screens run the page's own draft code against real pages and a session book.
import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { outcomeOfWork } from "../../../src/page/outcome";
import { SessionPage } from "../../../src/page/sessions/session-page";
import { sessionKeyOf } from "../../../src/sessions/session";
import { SessionBook } from "../../../src/sessions/session-book";
import { Outbox } from "../../../webview/outbox";
import { MessageWriter } from "../../../webview/session/message-writer";
import { createInbox } from "../../support/inbox";
import { agentCaller, eventOf } from "../../support/played-sessions";

const caller = agentCaller("a");
const key = sessionKeyOf(caller);
let serialNumber = 0;

class World {
  words = [];
  delivered = [];
  #events = [];
  #busy = new Set();
  inbox = createInbox().inbox;

  constructor() {
    const store = {
      save: async (_, events) => void this.#events.push(...events),
      eventsOf: async () => this.#events,
      event: async (_, number) => this.#events[number - 1],
    };
    const book = (this.book = new SessionBook({ store, inbox: this.inbox, now: Date.now }));
    const sessions = {
      get: () => ({ session: book.get(key), listsFinished: true }),
      historyOf: () => book.historyOf(key),
      act: (intent) => this.track(book.act(intent)),
    };
    this.desk = { sessions, items: () => [], notSent: () => this.inbox.notSent(), onChange: book.onChange };
  }

  track(work = Promise.resolve()) {
    const tracked = work.finally(() => this.#busy.delete(tracked));
    this.#busy.add(tracked);
    return tracked;
  }

  async settle() {
    do {
      await Promise.allSettled(this.#busy);
      for (let turn = 0; turn < 4; turn++) await nextTurn();
    } while (this.#busy.size > 0);
  }

  report(event) {
    return this.book.report(String(serialNumber++), { at: Date.now(), caller, event: eventOf(event) });
  }

  link() {
    return this.book.change(key, () => ({ type: "linked", at: Date.now() }));
  }

  handOver(delivery) {
    return this.book.change(key, ({ messages: [message] }) => {
      if (message && delivery.status === "delivered") this.delivered.push(message);
      return message && { type: "sent", id: message.id, delivery, at: Date.now() };
    });
  }
}

/** A page with the storage of a phone, on a line that can be down, or lose only the replies. */
class Screen {
  line = "up";
  kept = new Map();

  constructor(world) {
    this.world = world;
    this.load();
  }

  load() {
    const nameOf = ({ edit }) => edit.revision.writer;
    this.writer = undefined;
    this.outbox = new Outbox((message) => this.request(message), {
      load: () => [...this.kept.values()],
      keep: (request) => this.kept.set(nameOf(request), request),
      drop: (request) => this.kept.get(nameOf(request)) === request && this.kept.delete(nameOf(request)),
    });
  }

  async connect() {
    this.world.track(this.page?.dispose());
    this.page = new SessionPage(this.world.desk, { post: (message) => this.#hear(message) }, 0);
    this.line = "up";
    await this.outbox.sendAgain();
    await this.page.show(key);
  }

  request(message) {
    if (this.line === "down") return Promise.resolve({ status: "failed" });
    const outcome = this.world.track(outcomeOfWork(() => this.page.receive({ ...message, key })));
    return this.line === "up" ? outcome : outcome.then(() => ({ status: "unknown" }));
  }

  #hear({ screen, draft = screen?.draft, status = screen?.status }) {
    if (this.line !== "up") return;
    if (screen) this.writer ??= new MessageWriter(draft, draft.revision, () => `w${serialNumber++}`);
    if (draft) this.writer?.follow(draft, draft.revision);
    if (status && this.writer?.confirm(status.sent)) this.#save();
  }

  #save() {
    void this.outbox.put({ type: "messageDraft", key, edit: this.writer.edit });
  }

  /** Nobody deletes anything, so every word has to turn up somewhere. */
  type(place) {
    const word = `<${serialNumber++}>`;
    const { text, comments } = this.writer.content;
    if (place === "comment") this.writer.change({ about: 1, comments: [...comments, { from: 1, to: 1, text: word }] });
    else this.writer.change({ text: place === "start" ? word + text : text + word });
    this.world.words.push(word);
    this.#save();
  }

  send() {
    void this.request({ type: "sendMessage", edit: this.writer.send() });
  }
}

async function twoScreens() {
  const world = new World();
  await world.report("finished");
  await world.link();
  const screens = [new Screen(world), new Screen(world)];
  for (const screen of screens) await screen.connect();
  return { world, screens };
}

const STEPS = {
  type: (screen) => screen.type("end"),
  correct: (screen) => screen.type("start"),
  comment: (screen) => screen.type("comment"),
  send: (screen) => screen.send(),
  takeBack: (screen, { book }) => void screen.request({ type: "takeBackMessage", id: book.get(key).messages[0]?.id }),
  useNotSent: (screen, { inbox }) => void screen.request({ type: "useInMessage", from: inbox.notSent()[0]?.id }),
  goOffline: (screen) => void (screen.line = "down"),
  loseReplies: (screen) => void (screen.line = "deaf"),
  reconnect: (screen) => screen.connect(),
  reload: (screen) => (screen.load(), screen.connect()),
  wait: (_, world) => world.settle(),
  deliver: (_, world) => world.handOver({ status: "delivered" }),
  refuse: (_, world) => world.handOver({ status: "refused", reason: "No." }),
  fail: (_, world) => world.report("failed"),
  end: (_, world) => world.report("ended"),
  resume: (_, world) => world.report("resumed").then(() => world.link()),
};
const names = [...Object.keys(STEPS), ...Array(5).fill("type"), ...Array(3).fill("wait"), "send", "send"];

test("every word typed in a Message box ends up delivered, queued, in the draft or in Not sent", async () => {
  const holds = async (script) => {
    const { world, screens } = await twoScreens();
    for (const [name, at] of script) await STEPS[name](screens[at], world);
    for (const screen of screens) await screen.connect();
    await world.settle();
    for (const { page } of screens) await page.dispose();
    const { messages, draft } = world.book.get(key);
    const everything = JSON.stringify([world.delivered, messages, draft, world.inbox.notSent()]);
    expect(world.words.filter((word) => !everything.includes(word))).toEqual([]);
    const ids = [...world.delivered, ...messages].map(({ id }) => id);
    expect(ids).toEqual([...new Set(ids)]);
  };
  const scripts = fc.array(fc.tuple(fc.constantFrom(...names), fc.nat(1)), { minLength: 10, maxLength: 30 });
  await fc.assert(fc.asyncProperty(scripts, holds), { seed: 24, numRuns: Number(process.env.RUNS ?? 200) });
}, 600_000);

test("a message that is sent leaves every box, and what was typed after it stays", async () => {
  const { world, screens } = await twoScreens();
  const [desk, phone] = screens;
  desk.type("end");
  await world.settle();
  expect(phone.writer.content.text).toBe(world.words[0]);
  desk.send();
  await world.settle();
  expect(screens.map(({ writer }) => writer.content.text)).toEqual(["", ""]);

  desk.type("end");
  desk.send();
  desk.type("end");
  await world.settle();
  expect(world.book.get(key).messages.map(({ text }) => text)).toEqual(world.words.slice(0, 2));
  expect(screens.map(({ writer }) => writer.content.text)).toEqual([world.words[2], world.words[2]]);
});

test("a page that missed a message being sent elsewhere does not keep it in its box", async () => {
  const { world, screens } = await twoScreens();
  const [desk, phone] = screens;
  desk.type("end");
  await world.settle();
  phone.line = "down";
  await world.book.act({ type: "send", key, edit: desk.writer.edit });
  await phone.connect();
  expect(phone.writer.content.text).toBe("");
});
