// The process that the soak kills: all of a window but the editor, and a person who acts at random on any window's decisions.
import { setTimeout as delay } from "node:timers/promises";
import { Unconfirmed } from "../../src/decisions/desk/desk";
import { earlierReply } from "../../src/decisions/desk/hand-over";
import { canTakeBack, isOpen } from "../../src/decisions/lifecycle";
import { WorkspaceHost } from "../../src/windows/workspace-host";
import { openWindow, types } from "../support/window";
import { wearOutDisk } from "./disk";
import { ledgerAt } from "./ledger";

const [home, folder, ledger, disk] = process.argv.slice(2);
const { note } = ledgerAt(ledger);
wearOutDisk(disk, () => note({ event: "failure" }));
process.stdin.on("end", () => process.exit()).resume();

// Every owner, caretakers too, notes each state of a decision that it has loaded or saved.
const { claim } = WorkspaceHost.prototype;
const watched = new WeakSet();
WorkspaceHost.prototype.claim = function () {
  const noteState = ({ key, revision, status, caller: { pid, conversation }, form }) =>
    note({
      event: "stored",
      key,
      revision,
      status,
      pid,
      conversation,
      question: form.questions[0].text,
      at: Date.now(),
    });
  if (!watched.has(this)) {
    watched.add(this);
    this.inbox.onSaved(({ decision }) => noteState(decision));
    const { load } = this.journal;
    this.journal.load = async () => {
      const stored = await load.call(this.journal);
      for (const { decision } of stored) noteState(decision);
      return stored;
    };
  }
  return claim.call(this);
};

const own = await openWindow({ home, folders: [folder], reloadMs: 600 });
const desk = own.desk;
const busy = new Set();

/** The attempt is noted before it is made, so that a kill cannot hide it. */
async function attempt(event, intent, facts) {
  const id = `${process.pid}-${Math.random()}`;
  note({ event, id, key: intent.key, ...facts });
  const outcome = await desk.act(intent).then(
    () => "done",
    (error) => (error instanceof Unconfirmed ? "unconfirmed" : "refused"),
  );
  note({ event: "outcome", id, outcome });
}

async function actOn({ decision, project }) {
  const { key } = decision;
  const chance = Math.random();
  if (canTakeBack(decision) && chance < 0.15) return attempt("takeBack", { type: "takeBack", key });
  if (!isOpen(decision)) return Date.now() - decision.endedAt > 20_000 && desk.act({ type: "archive", key });
  if (chance < 0.1) return desk.act({ type: "dismiss", key, via: "later" });
  if (chance < 0.2) return desk.act({ type: "draft", key, entries: types("only a draft"), comments: [] });
  const earlier = chance < 0.4 && earlierReply(desk.items(), decision);
  const answer = earlier ? earlier.answers[0].answer : String(Math.random());
  const intent = earlier
    ? { type: "handOver", key, from: earlier.key }
    : { type: "submit", key, entries: types(answer), comments: [] };
  return attempt("submit", intent, { answer, where: project.window, isHandOver: Boolean(earlier) });
}

for (;;) {
  await delay(40 + Math.random() * 40);
  // Two windows on one folder take it from each other, as the focus moves.
  if (Math.random() < 0.01) void own.window.takeOver();
  for (const item of desk.items().filter(({ decision }) => !busy.has(decision.key) && Math.random() < 0.15)) {
    busy.add(item.decision.key);
    void actOn(item)
      .catch(() => {})
      .finally(() => busy.delete(item.decision.key));
  }
}
