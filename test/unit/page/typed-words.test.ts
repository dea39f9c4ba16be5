// The fifth promise. Two screens run the page's own draft code against real sessions, an inbox and a journal.
import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { isOpen, isReplied } from "../../../src/decisions/lifecycle";
import { FormSession } from "../../../src/page/form-session";
import { outcomeOfWork } from "../../../src/page/outcome";
import { DraftWriter } from "../../../webview/form/draft-writer";
import { Outbox } from "../../../webview/outbox";
import { caller, newCall } from "../../support/inbox";
import { openJournal } from "../../support/journal";
import { deskOn } from "../../support/local-desk";
import { createScratch } from "../../support/scratch";

const scratch = createScratch();
afterAll(scratch.remove);
let serialNumber = 0;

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
    this.form = undefined;
    this.outbox = new Outbox((message) => this.request(message), {
      load: () => [...this.kept.values()],
      keep: (request) => this.kept.set(nameOf(request), request),
      drop: (request) => this.kept.get(nameOf(request)) === request && this.kept.delete(nameOf(request)),
    });
  }

  async connect() {
    this.world.track(this.session?.dispose());
    const surface = { staysOpen: true, imageSource: String, open() {}, close() {}, takeFocus() {} };
    this.session = new FormSession(this.world.desk, { ...surface, post: (message) => this.#hear(message) }, 0);
    this.line = "up";
    await this.outbox.sendAgain();
    this.session.present();
  }

  request(message) {
    if (this.line === "down") return Promise.resolve({ status: "failed" });
    const outcome = this.world.track(outcomeOfWork(() => this.session.receive(message)));
    return this.line === "up" ? outcome : outcome.then(() => ({ status: "unknown" }));
  }

  #hear({ type, screen, key = screen?.key, typed = screen?.typed, revision = screen?.revision }) {
    if (this.line !== "up" || (type !== "show" && type !== "typed")) return;
    if (key === this.form?.key && typed) this.form.writer.follow(typed, revision);
    else if (type === "show")
      this.form = typed && { key, writer: new DraftWriter(typed, revision, () => `w${serialNumber++}`) };
  }

  /** Nobody deletes anything, so every word has to turn up somewhere. */
  type(place) {
    if (!this.form) return;
    const { key, writer } = this.form;
    const word = `<${serialNumber++}>`;
    const { entries, comments } = writer.content;
    if (place === "comment") writer.change({ comments: [...comments, { from: 1, to: 1, text: word }] });
    else writer.change({ entries: [{ picked: [], text: `${entries[0]?.text ?? ""} ${word}` }] });
    this.world.words.push(word);
    void this.outbox.put({ type: "draft", key, title: "Go?", edit: writer.edit });
  }

  finish(type) {
    if (this.form) void this.request({ type, key: this.form.key, edit: this.form.writer.edit });
  }
}

class World {
  words = [];
  asked = [];
  #busy = new Set();

  async open(path) {
    this.rig = await openJournal(path);
    this.desk = deskOn(this.rig.inbox);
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

  async ask(supersedes) {
    const decision = await this.rig.ask("a", { decision_id: `d${serialNumber++}`, context: "A line", supersedes });
    this.asked.push(decision);
  }

  /** All that was sent, is in a draft, or is Not sent. */
  async everything() {
    const { inbox } = this.rig;
    const decisions = await Promise.all(this.asked.map(({ id }) => inbox.lookUp(caller("a"), id)));
    return JSON.stringify([
      decisions.filter(isReplied),
      decisions.filter(isOpen).map((each) => inbox.draftOf(each)),
      inbox.notSent(),
    ]);
  }
}

const STEPS = {
  type: (screen) => screen.type("text"),
  comment: (screen) => screen.type("comment"),
  submit: (screen) => screen.finish("submit"),
  decline: (screen) => screen.finish("decline"),
  discard: (screen) => screen.finish("discard"),
  takeBack: (screen, { asked }) => void screen.request({ type: "takeBack", key: asked.at(-1).key }),
  useNotSent: (screen, { desk }) =>
    void screen.request({ type: "useNotSent", key: screen.form?.key, from: desk.notSent()[0]?.id }),
  goOffline: (screen) => void (screen.line = "down"),
  loseReplies: (screen) => void (screen.line = "deaf"),
  reconnect: (screen) => screen.connect(),
  reload: (screen) => (screen.load(), screen.connect()),
  wait: (_, world) => world.settle(),
  ask: (_, world) => world.ask(),
  supersede: (_, world) => world.ask(world.asked.at(-1).id),
  withdraw: (_, { rig, asked }) => rig.inbox.withdraw(caller("a"), asked.at(-1).id, newCall()),
};
const names = [...Object.keys(STEPS), ...Array(5).fill("type"), ...Array(3).fill("wait")];

test("every typed word ends up sent, in a draft or in Not sent, and is still there after a restart", async () => {
  const holds = async (script) => {
    const [world, path] = [new World(), scratch.folder(`journal ${serialNumber++}`)];
    await world.open(path);
    await world.ask();
    const screens = [new Screen(world), new Screen(world)];
    for (const screen of screens) await screen.connect();
    await world.settle();
    for (const [name, at] of script) await STEPS[name](screens[at], world);
    for (const screen of screens) await screen.connect();
    await world.settle();
    for (const { session } of screens) await session.dispose();
    await world.open(path);
    const everything = await world.everything();
    expect(world.words.filter((word) => !everything.includes(word))).toEqual([]);
  };
  const scripts = fc.array(fc.tuple(fc.constantFrom(...names), fc.nat(1)), { minLength: 10, maxLength: 30 });
  await fc.assert(fc.asyncProperty(scripts, holds), { seed: 23, numRuns: Number(process.env.RUNS ?? 120) });
}, 600_000);
