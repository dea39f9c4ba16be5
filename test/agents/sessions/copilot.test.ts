// The real, interactive Copilot CLI, with the hooks and the extension as set-up installs them.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { whyNoMessages } from "../../../src/sessions/session";
import { cardWith } from "../../support/cards";
import { fail, say, startModel, use } from "../../support/model";
import { chooseFirst, held, openCopilot } from "../../support/more-terminals";
import { runCli, runCopilot } from "../../support/real-agents";
import { sessionOn } from "../../support/sessions";
import { until } from "../../support/until";
import { arrival, picks, types } from "../../support/window";
import { withWindows } from "../../support/with-windows";

const model = await startModel();
afterAll(model.stop);
const rig = withWindows();

const bash = (command) => use("bash", { command, description: "A step" });
const has = (name) => existsSync(join(rig.project, name));
const heard = (text) => until(() => model.requests.length > 0 && model.heard().includes(text), text);

async function startCopilot(...args) {
  expect(await runCli(rig.userHome, ["setup", "copilot", "--permissions", "--yes"])).toMatchObject({ code: 0 });
  const window = await rig.window();
  const terminal = openCopilot(rig.userHome, model, rig.project, args);
  rig.afterTest(terminal.close);
  const start = (text, ...replies) => (model.script(...replies), terminal.say(text, () => model.requests.length > 0));
  return { window, inbox: window.inbox, session: sessionOn(window), terminal, start };
}

test("Copilot CLI with its extension is answered, sent a message and stopped from the inbox", async () => {
  const { window, inbox, session, terminal, start } = await startCopilot("--experimental");
  await chooseFirst(terminal, /"user:ask-user" wants elevated permissions/);
  const path = join(rig.project, "a.txt");
  writeFileSync(path, "one\ntwo\n");
  const properties = { database: { type: "string", enum: ["Postgres", "SQLite"] } };
  const last = held(say("All **done**."));
  await start(
    "Fix the cart total",
    bash("touch allowed"),
    bash("touch refused"),
    bash("touch there && until [ -e go ]; do sleep 0.1; done"),
    bash("mkdir first"),
    bash("mkdir second"),
    use("edit", { path, old_str: "two", new_str: "three" }),
    // Its own tool comes before ours among those of that name.
    use("ask_user", { message: "Which database?", requestedSchema: { properties } }),
    use("ask_user", { question: "Ship it?" }, "ask-user"),
    last,
    bash("touch stopped"),
  );

  const allowed = await cardWith(inbox, "touch allowed");
  expect(allowed.form.approval).toMatchObject({ folder: rig.project, reason: "A step" });
  expect(has("allowed")).toBe(false);
  await inbox.submit(allowed.key, picks(0));
  await inbox.decline((await cardWith(inbox, "touch refused")).key, types("use the staging copy"));
  await heard("use the staging copy");
  expect([has("allowed"), has("refused")]).toEqual([true, false]);

  // The card must go, and the session be working, while the command still runs.
  const settled = await cardWith(inbox, "touch there");
  const ending = new Promise((resolve) => inbox.onSaved((saved) => saved.key === settled.key && resolve(saved)));
  await chooseFirst(terminal, /Do you want to run this command/);
  expect((await ending).reason).toBe("It was answered in the terminal.");
  expect(await session.becomes("working")).toMatchObject({
    title: "Fix the cart total",
    caller: { pid: terminal.pid },
  });
  writeFileSync(join(rig.project, "go"), "");

  const ruled = await cardWith(inbox, "mkdir first");
  expect(ruled.form.approval.offers[1]).toMatchObject({ label: 'Always allow "mkdir" with any arguments' });
  await inbox.submit(ruled.key, [{ picked: [1], text: "but keep it tidy" }]);

  // Copilot CLI writes the text that it worked out before it asked, so the card must show what that undoes.
  const edit = await cardWith(inbox, " one\n-two\n+three");
  expect(has("second")).toBe(true);
  writeFileSync(path, "one\ntwo\nmine\n");
  await inbox.submit(edit.key, picks(0));
  await inbox.submit((await cardWith(inbox, " one\n-two\n-mine\n+three")).key, picks(0));

  const own = await arrival(inbox, ({ form }) => form.questions?.[0].text === "Which database?");
  expect(readFileSync(path, "utf8")).toBe("one\nthree\n");
  await inbox.submit(own.key, [{ picked: [1], text: "keep it small" }]);
  await heard("database=SQLite");
  expect(model.heard()).toMatch(/but keep it tidy.*keep it small/);
  const ours = await arrival(inbox, ({ form }) => form.questions?.[0].text === "Ship it?");
  expect(ours.caller.id).toBe(session.get().caller.id);
  await inbox.submit(ours.key, types("yes"));

  const message = "/help is no command here,\n!nor is this";
  await session.becomes("working");
  await session.send(message);
  expect(session.get().messages).toMatchObject([{ text: message }]);
  last.release();
  await until(() => model.requests.length === 10, "the message's turn");
  expect(model.requests.at(-1).messages.at(-1).content).toContain(message);
  await until(() => session.get().messages.length === 0, "the message to be delivered");
  await cardWith(inbox, "touch stopped");
  await session.stop();
  await session.becomes("finished");
  await until(() => inbox.open().length === 0, "the card to go");

  // Keys that are typed before its dialog has closed are lost.
  await terminal.shows(/Operation aborted[^]*\/ commands/);
  await terminal.say("/exit", () => session.get().state.status === "ended");
  expect((await session.events()).filter(({ type }) => type !== "decision")).toMatchObject([
    { type: "prompt", text: "Fix the cart total" },
    { type: "prompt", text: "but keep it tidy" },
    { type: "finished", text: "All **done**." },
    { type: "prompt", text: message, isMessage: true },
    { type: "stopped" },
    { type: "ended" },
  ]);
  expect([window.desk.sessions.all().length, has("stopped")]).toEqual([1, false]);
});

test("Copilot CLI with no experimental mode is seen to wait, be interrupted, fail and be killed, and -p is not listed", async () => {
  const { window, inbox, session, terminal, start } = await startCopilot();
  await terminal.shows(/\/ commands/);
  await start("Tidy up", bash("touch a"));
  const waiting = await session.becomes("waiting");
  expect(waiting.state.what).toBe("Run command: touch a");
  expect(whyNoMessages(waiting)).toContain("copilot --experimental");
  await terminal.shows(/Do you want to run this command/);
  terminal.press("Escape");
  await session.becomes("finished");

  model.script(bash("touch unattended"));
  await runCopilot(rig.userHome, model, rig.project, ["--experimental", "-p", "Run alone"]);
  expect([model.requests.length, has("unattended")]).toEqual([2, false]);

  await start("Try again", fail(400, "No credit is left."));
  expect((await session.becomes("failed")).state.summary).toContain("No credit is left.");
  process.kill(terminal.pid, "SIGKILL");
  await session.becomes("ended");
  expect([window.desk.sessions.all().length, inbox.all().length]).toEqual([1, 0]);
});
