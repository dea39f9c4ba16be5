import fs, { readFileSync, rmSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { Registry } from "../../../src/windows/registry";
import { isWaitedFor, itemOn, submitOn } from "../../support/desks";
import { arrival, picks } from "../../support/window";
import { withWindows } from "../../support/with-windows";
import { Unconfirmed } from "../../../src/decisions/desk/desk";

const rig = withWindows();
const choice = (question, more) => ({ decision_id: "d", question, options: ["Yes", "No"], ...more });
const NEVER = new Promise(() => {});

afterEach(() => {
  vi.restoreAllMocks();
  syncBuiltinESMExports();
});

/** Makes a file function fail on matching paths until the returned function is called. */
function breakFiles(module, name, pattern, code) {
  const real = module[name];
  const spy = vi.spyOn(module, name).mockImplementation((path, ...rest) => {
    if (!pattern.test(String(path))) return real(path, ...rest);
    const error = Object.assign(new Error(`${code}: injected`), { code });
    if (module === fs) throw error;
    return Promise.reject(error);
  });
  syncBuiltinESMExports();
  return () => (spy.mockRestore(), syncBuiltinESMExports());
}

test("a window that takes five seconds to reply is busy, not closed", async () => {
  const { inbox } = await rig.window({ ping: () => delay(5_000) });
  const agent = await rig.agent();
  const [status, receipt] = await Promise.all([
    agent.call("decision_status"),
    agent.ask(choice("Go?", { wait_seconds: 0 })),
  ]);
  expect([status.route, receipt.status, inbox.open().length]).toEqual(["editor", "pending", 1]);
});

test("a question that meets a host with no window is not left there, but asked in a live window", async () => {
  const live = await rig.window({ folders: [rig.scratch.folder("other")] });
  const lost = await rig.window({ ping: () => NEVER, silentAfterMs: 400 });
  const call = (await rig.agent()).ask(choice("Go?"));
  await live.inbox.submit((await arrival(live.inbox)).key, picks(1));
  expect(await call).toMatchObject({ answer: "No" });
  expect([lost.inbox.all(), live.desk.items()]).toEqual([[], []]);
});

test.each([["sockets"], ["windows"], ["sockets", "windows"]])(
  "a window is reached again, by bridges and other windows, each time that %s is deleted",
  async (...folders) => {
    const window = await rig.window();
    for (const round of ["First?", "Second?"]) {
      await expect.poll(() => new Registry(rig.home).members.all().length).toBeGreaterThan(0);
      for (const folder of folders) rmSync(join(rig.home, folder), { recursive: true, maxRetries: 5 });
      const agent = await rig.agent();
      await expect.poll(async () => (await agent.call("decision_status")).window).toBe("project");
      const call = agent.ask(choice(round));
      await arrival(window.inbox);
      const neighbour = await rig.window({ folders: [rig.scratch.folder(round)] });
      await submitOn(neighbour, await itemOn(neighbour, round), 0);
      expect(await call).toMatchObject({ answer: "Yes" });
    }
  },
);

test("after the clock is set back, the bridge finds the reloaded window", async () => {
  const now = Date.now;
  const ahead = vi.spyOn(Date, "now").mockImplementation(() => now() + 90_000);
  await (await rig.window()).stop();
  ahead.mockRestore();
  await rig.window();
  expect(await (await rig.agent()).call("decision_status")).toMatchObject({ route: "editor" });
});

test("a question that comes while a second window is still loading waits for it", async () => {
  const first = await rig.window();
  const agent = await rig.agent();
  await agent.ask(choice("Before?", { decision_id: "before", wait_seconds: 0 }));
  let finishLoading;
  const gate = new Promise((resolve) => (finishLoading = resolve));
  const { readFile } = fs.promises;
  vi.spyOn(fs.promises, "readFile").mockImplementation(async (path, ...rest) => {
    if (String(path).includes("/live/")) await gate;
    return readFile(path, ...rest);
  });
  syncBuiltinESMExports();
  const opening = rig.window();
  await expect.poll(() => readFileSync(join(first.path, "owner"), "utf8")).not.toBe(first.id);
  first.window.review();
  await expect.poll(() => first.isOwner).toBe(false);

  const call = agent.ask(choice("During?"));
  expect(await Promise.race([call, delay(1_000, "still waiting")])).toBe("still waiting");
  finishLoading();
  const second = await opening;
  await submitOn(second, await itemOn(second, "During?"), 1);
  expect(await call).toMatchObject({ answer: "No" });
});

test("out of file handles at load, a window sets nothing aside, says so, and loads once there are some", async () => {
  const first = await rig.window();
  const call = (await rig.agent()).ask(choice("Go?"));
  await itemOn(first, "Go?", isWaitedFor);
  await first.stop();
  const mend = breakFiles(fs.promises, "readFile", /\/live\//, "EMFILE");
  const second = await rig.window();
  await expect.poll(() => second.warnings).toEqual([expect.stringMatching(/keeps trying.*EMFILE/)]);
  mend();
  await submitOn(second, await itemOn(second, "Go?", isWaitedFor), 0);
  expect(await call).toMatchObject({ answer: "Yes" });
  expect(fs.readdirSync(second.path)).not.toContain("damaged");
});

test("an owner file that cannot be read for a moment is no takeover", async () => {
  const window = await rig.window();
  const call = (await rig.agent()).ask(choice("Go?"));
  const item = await itemOn(window, "Go?", isWaitedFor);
  const mend = breakFiles(fs, "readFileSync", /\/owner$/, "EIO");
  await expect(submitOn(window, item, 0)).rejects.toThrow("EIO");
  window.window.review();
  await expect.poll(() => window.logged).toContainEqual(expect.stringContaining("code=EIO"));
  mend();
  await submitOn(window, item, 1);
  expect([await call, window.client.closing.aborted]).toMatchObject([{ answer: "No" }, false]);
});

test("an answer whose flush fails is not there after a reload either", async () => {
  const window = await rig.window();
  void (await rig.agent()).ask(choice("Go?"));
  const item = await itemOn(window, "Go?", isWaitedFor);
  const mend = breakFiles(fs.promises, "open", /\/history$/, "EIO");
  await expect(submitOn(window, item, 0)).rejects.toThrow("could not be saved");
  mend();
  await window.stop();
  expect((await rig.window()).inbox.all()).toMatchObject([{ status: "pending" }]);
});

test("a bridge's troubles can be read afterwards, and the logs hold no question, answer or id", async () => {
  const agent = await rig.agent();
  const secret = choice("hunter2?", { decision_id: "hunter2", options: ["hunter2"] });
  await agent.ask(secret);
  const window = await rig.window();
  const call = agent.ask(secret);
  await submitOn(window, await itemOn(window, "hunter2?"), 0, "hunter2");
  await call;
  await expect
    .poll(() => window.logged)
    .toContainEqual(expect.stringMatching(/^A decision is answered. decision=[0-9a-f]{24}$/));
  const log = readFileSync(join(rig.home, "logs", "bridge.log"), "utf8");
  expect(log).toContain("A question found no editor and no form.");
  expect(log + window.logged.join()).not.toContain("hunter2");
});

test("a record that the former owner renames while the new one lists the folder is loaded", async () => {
  const first = await rig.window();
  await (await rig.agent()).ask(choice("Go?", { wait_seconds: 0 }));
  const file = join(first.path, "live", `${first.inbox.all()[0].key}.json`);
  await first.stop();
  fs.renameSync(file, `${file}.0000.tmp`);
  const { readdir } = fs.promises;
  vi.spyOn(fs.promises, "readdir").mockImplementation(async (path, ...rest) => {
    const names = await readdir(path, ...rest);
    if (names.some((name) => name.endsWith(".0000.tmp"))) fs.renameSync(`${file}.0000.tmp`, file);
    return names;
  });
  syncBuiltinESMExports();
  expect((await rig.window()).inbox.open()).toHaveLength(1);
});

test("a question that is stored as its window loses the workspace is not asked in another project too", async () => {
  const elsewhere = await rig.window({ folders: [rig.scratch.folder("elsewhere")] });
  const window = await rig.window();
  const { save } = window.journal;
  window.journal.save = async (...args) => {
    await save.apply(window.journal, args);
    window.journal.save = save;
    await new Registry(rig.home).entries.remove(window.id);
    fs.writeFileSync(join(window.path, "owner"), "a window that died at once");
    // Until the bridge has looked again, the project has no window at all.
    const mend = breakFiles(fs.promises, "mkdir", /\/windows$/, "EIO");
    setTimeout(mend, 1_000);
    throw new Unconfirmed();
  };
  const call = (await rig.agent()).ask(choice("Go?"));
  await submitOn(window, await itemOn(window, "Go?", isWaitedFor), 1);
  expect(await call).toMatchObject({ answer: "No" });
  expect([window.inbox.all(), elsewhere.logged.filter((line) => line.includes("decision"))]).toEqual([[], []]);
  expect(fs.readdirSync(elsewhere.path)).toEqual(["owner"]);
});
