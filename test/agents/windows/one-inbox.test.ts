import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { root } from "../../../scripts/paths.mjs";
import { whoExactly } from "../../../src/decisions/desk/wording";
import { Peer } from "../../../src/protocol/peer";
import { signedText } from "../../../src/protocol/window-messages";
import { Registry } from "../../../src/windows/registry";
import { isWaitedFor, itemOn, submitOn } from "../../support/desks";
import { createRepository } from "../../support/repository";
import { withWindows } from "../../support/with-windows";
import { askForExtension } from "../../../src/bridge/extension-ask";

const rig = withWindows();
const choice = (question, more) => ({ decision_id: "d", question, options: ["Yes", "No"], ...more });
const other = (name = "other", more) => rig.window({ folders: [rig.scratch.folder(name)], reloadMs: 300, ...more });

test("another window's decision shows here with its draft, and is answered here with an image and a comment", async () => {
  const [there, here] = [await rig.window(), await other()];
  const call = (await rig.agent()).ask(choice("Go?", { context: "one\ntwo" }));
  const { decision, project } = await itemOn(here, "Go?", isWaitedFor);
  expect(project).toMatchObject({ name: "project", window: "other" });
  const { key } = decision;
  const typed = { entries: [{ picked: [1], text: "typed there" }], comments: [{ from: 2, to: 2, text: "why?" }] };
  await there.desk.act({ type: "draft", key, ...typed });
  await expect.poll(() => here.desk.item(key).draft).toMatchObject(typed);

  await here.desk.act({ type: "attach", key, base64: readFileSync(join(root, "media", "icon.png"), "base64") });
  await here.desk.act({ type: "submit", key, ...typed });
  expect(here.desk.items()).toEqual([]);
  expect(await call).toMatchObject({
    answer: "No",
    note: "typed there",
    comments: [{ line: 2, quote: "two", text: "why?" }],
    images: [{ path: expect.stringContaining(there.path) }],
  });
});

test("of two windows that submit at once, exactly one wins", async () => {
  const windows = [await other("a"), await other("b")];
  await rig.window();
  const call = (await rig.agent()).ask(choice("Go?"));
  const items = await Promise.all(windows.map((window) => itemOn(window, "Go?", isWaitedFor)));
  const outcomes = await Promise.allSettled(windows.map((window, index) => submitOn(window, items[index], index)));
  expect(outcomes.filter(({ status }) => status === "rejected")).toMatchObject([
    { reason: { message: expect.stringContaining("no longer open") } },
  ]);
  expect((await call).answer).toBe(outcomes[0].status === "fulfilled" ? "Yes" : "No");
});

test("a closed project's call goes on with a caretaker, and is answered there", async () => {
  const [there, here] = [await rig.window(), await other()];
  const call = (await rig.agent()).ask(choice("Go?"));
  await itemOn(here, "Go?", isWaitedFor);
  await there.stop();
  await submitOn(here, await itemOn(here, "Go?", (item) => item.project.window === "none" && item.isWaitedFor), 1);
  expect(await call).toMatchObject({ answer: "No" });
});

test("a project closed long ago gets one caretaker, takes no new question, and is handed back whole", async () => {
  const there = await rig.window();
  const agent = await rig.agent();
  await agent.ask(choice("Old?", { wait_seconds: 0 }));
  await expect.poll(() => readdirSync(there.path)).toContain("label.json");
  await there.stop();
  await new Registry(rig.home).entries.remove(there.id);

  const [first, second] = [await other("a"), await other("b")];
  const { decision, project } = await itemOn(second, "Old?");
  expect(project).toMatchObject({ name: "project", window: "none" });
  const caretakers = () => new Registry(rig.home).entries.all().filter((each) => each.isCaretaker && !each.closedAt);
  await expect.poll(caretakers).toHaveLength(1);
  await agent.ask(choice("New?", { decision_id: "new", wait_seconds: 0 }));
  expect((await itemOn(first, "New?")).project.name).toBe("b");
  await second.desk.act({
    type: "draft",
    key: decision.key,
    entries: [{ picked: [], text: "kept" }],
    comments: [],
  });

  const call = agent.call("await_decision", { decision_id: "d" });
  const listed = new Set();
  for (const { desk } of [first, second]) desk.onChange(() => listed.add(desk.item(decision.key) !== undefined));
  const back = await rig.window();
  expect(back.inbox.draftOf(decision).entries[0].text).toBe("kept");
  await expect.poll(caretakers).toEqual([]);
  await itemOn(first, "Old?", (item) => item.project.window === "other");
  expect([...listed]).toEqual([true]);
  await submitOn(first, await itemOn(first, "Old?", (item) => item.project.window === "other" && item.isWaitedFor), 0);
  expect(await call).toMatchObject({ answer: "Yes" });
});

test("a decision stays listed while its window reloads, and what is typed meanwhile is stored at once", async () => {
  const [there, here] = [await rig.window(), await other("other", { reloadMs: 60_000 })];
  void (await rig.agent()).ask(choice("Go?"));
  const { decision } = await itemOn(here, "Go?", isWaitedFor);
  await there.stop();
  await expect.poll(() => here.window.neighbourhood.entries).toEqual([]);
  expect(here.desk.item(decision.key).isWaitedFor).toBe(true);
  const saved = here.desk.act({
    type: "draft",
    key: decision.key,
    entries: [{ picked: [], text: "meanwhile" }],
    comments: [],
  });
  await saved;
  const { inbox } = await rig.window();
  expect(inbox.draftOf(decision).entries[0].text).toBe("meanwhile");
});

test("an answer for a project that has only just closed is taken at once, by a window that is not the steward", async () => {
  const slow = { reloadMs: 600_000 };
  const steward = await other("steward", slow);
  await expect.poll(() => steward.window.neighbourhood?.isSteward).toBe(true);
  const [there, here] = [await rig.window(), await other("other", slow)];
  const call = (await rig.agent()).ask(choice("Go?"));
  const item = await itemOn(here, "Go?", isWaitedFor);
  await there.stop();
  await expect.poll(() => here.window.neighbourhood.entries).toHaveLength(1);
  await submitOn(here, item, 1);
  expect(await call).toMatchObject({ answer: "No" });
});

test("a process that can read every file and reach every socket, but holds no window's key, cannot answer", async () => {
  const [there, here] = [await rig.window(), await other()];
  void (await rig.agent()).ask(choice("Go?"));
  const { decision } = await itemOn(here, "Go?", isWaitedFor);
  const registry = new Registry(rig.home);
  const [members, entries] = [registry.members.all(), registry.entries.all()];
  const intent = { type: "submit", key: decision.key, entries: [{ picked: [0], text: "" }], comments: [] };
  const { privateKey } = generateKeyPairSync("ed25519");

  const heard = [];
  for (const { id, socket: path } of [...members, ...entries]) {
    const socket = connect(path);
    await once(socket, "connect");
    const peer = new Peer(socket, socket, { onNotification: (...message) => heard.push(message) });
    const { challenge = "" } = await peer.request("greet").catch(() => ({}));
    for (const member of members) {
      for (const signature of [
        member.publicKey,
        sign(null, signedText(id, challenge), privateKey).toString("base64"),
      ]) {
        await expect(peer.request("prove", { member: member.id, signature })).rejects.toThrow();
      }
    }
    await expect(peer.request("act", { workspace: there.workspace, intent })).rejects.toThrow(
      /registered editor window|not found/,
    );
    socket.destroy();
  }
  expect([members.length, entries.length, heard]).toEqual([2, 2, []]);
  expect(there.inbox.get(decision.key).status).toBe("pending");
});

test("a window that cannot be reached is named with the reason, and is left alone", async () => {
  const here = await other();
  const registry = new Registry(rig.home);
  const far = { pid: 1, pidSpace: "another machine", socket: join(rig.scratch.path, "far.sock") };
  await registry.members.put({ ...far, id: "m", publicKey: "", storagePath: "/far", startedAt: 0 });
  await registry.entries.put({
    ...far,
    id: "e",
    member: "m",
    workspace: "w",
    name: "far",
    folders: [],
    claimedAt: 1,
    focusedAt: 1,
    open: 2,
  });
  await expect
    .poll(() => here.window.neighbourhood?.unreachable)
    .toMatchObject([{ entry: { name: "far" }, obstacle: "out of reach" }]);
});

test("a second window on a folder leaves it with the one that has a run, and can follow, stop and answer there", async () => {
  const first = await rig.window();
  const run = { id: "run", title: "Plan", doing: "planning", startedAt: 0, transcript: "" };
  const tracked = first.runs.track(run, () => tracked.end());
  await expect.poll(() => new Registry(rig.home).entries.all()[0].hasRuns).toBe(true);
  const second = await rig.window();
  const call = (await rig.agent()).ask(choice("Go?"));
  const item = await itemOn(second, "Go?", isWaitedFor);
  expect([first.ownedUntil.aborted, second.isOwner, item.project.window]).toEqual([false, false, "this"]);
  await submitOn(second, item, 1);
  expect(await call).toMatchObject({ answer: "No" });
  expect(second.desk.runs()).toMatchObject([run]);
  await second.desk.act({ type: "stopRun", key: "run" });
  expect(first.runs.all()).toEqual([]);
});

test("Take Back reopens an uncollected answer as a draft, through a reload, and is too late once it is collected", async () => {
  const [there, here] = [await rig.window(), await other()];
  const agent = await rig.agent();
  await agent.ask(choice("Go?", { wait_seconds: 0 }));
  const item = await itemOn(here, "Go?");
  const takeBack = () => here.desk.act({ type: "takeBack", key: item.decision.key });
  await submitOn(here, item, 0, "a note");
  await takeBack();
  await there.stop();
  const { inbox } = await rig.window();
  expect(inbox.all()).toEqual([expect.not.objectContaining({ answers: expect.anything() })]);
  expect(inbox.draftOf(item.decision).entries).toEqual([{ picked: [0], text: "a note" }]);

  const call = agent.call("await_decision", { decision_id: "d" });
  await submitOn(here, await itemOn(here, "Go?", (each) => each.isWaitedFor && each.project.window === "other"), 1);
  await expect(takeBack()).rejects.toThrow("Too late");
  expect(await call).toMatchObject({ answer: "No" });
});

test("a receipt names the caller's other answers that are ready, and nobody else's", async () => {
  const window = await rig.window();
  const [agent, stranger] = [await rig.agent(), await rig.agent()];
  await agent.ask(choice("Forgotten?", { decision_id: "forgotten", wait_seconds: 0 }));
  await submitOn(window, await itemOn(window, "Forgotten?"), 0);
  expect(await stranger.ask(choice("Next?", { wait_seconds: 0 }))).not.toHaveProperty("also_ready");
  expect(await agent.ask(choice("Next?", { wait_seconds: 0 }))).toMatchObject({ also_ready: ["forgotten"] });
  expect(await agent.call("await_decision", { decision_id: "forgotten" })).not.toHaveProperty("also_ready");
});

test("alike agents are told apart by repository, branch, worktree and tag", async () => {
  const git = createRepository(rig.project, {});
  git("worktree", "add", "-b", "fix/login", join(rig.scratch.path, "second"));
  const window = await rig.window();
  const who = async (cwd, threadId) => {
    await (await rig.agent({ cwd })).ask(choice(threadId, { wait_seconds: 0 }), { _meta: { threadId } });
    return whoExactly((await itemOn(window, threadId)).decision);
  };
  expect(await who(rig.project, "1-aaaa")).toBe("Test Agent in project · main · #aaaa");
  expect(await who(rig.scratch.folder("project", "api"), "1-bbbb")).toBe("Test Agent in project/api · main · #bbbb");
  expect(await who(rig.scratch.folder("second"), "1-cccc")).toBe(
    "Test Agent in project · fix/login, worktree second · #cccc",
  );
});

test("windows that have settled do not look again until something changes", async () => {
  const windows = [await rig.window(), await other("a"), await other("b")];
  await (await rig.agent()).ask(choice("Go?", { wait_seconds: 0 }));
  await itemOn(windows[2], "Go?");
  let reviews = 0;
  for (const { window } of windows) window.onReviewed(() => reviews++);
  const state = () =>
    [
      reviews,
      readdirSync(rig.home, { recursive: true }).map(
        (name) => statSync(join(rig.home, name), { throwIfNoEntry: false })?.mtimeMs,
      ),
    ].join();
  const staysStill = async () => state() === (await delay(1_500).then(state));
  await expect.poll(staysStill).toBe(true);
  const before = reviews;
  writeFileSync(join(rig.home, "windows", "stray"), "");
  await expect.poll(() => reviews).toBeGreaterThan(before);
});

test("the API's ask reaches whichever window owns the workspace, and follows it through a takeover", async () => {
  vi.stubEnv("ASK_USER_HOME", rig.home);
  rig.afterTest(() => vi.unstubAllEnvs());
  const asker = await rig.window();
  const owner = await rig.window();
  await expect.poll(() => asker.isOwner).toBe(false);
  const asked = askForExtension({ workspace: asker.workspace, folder: rig.project }, choice("Go?"), { caller: "Tool" });
  const { key } = (await itemOn(owner, "Go?", isWaitedFor)).decision;
  expect(owner.inbox.get(key).caller.label).toBe("Tool");
  await asker.window.takeOver();
  await submitOn(asker, await itemOn(asker, "Go?", isWaitedFor), 1);
  expect(await asked).toMatchObject({ status: "answered", answer: "No" });
});
