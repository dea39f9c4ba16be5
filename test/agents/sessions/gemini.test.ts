// The real, interactive Gemini CLI, with the hooks as set-up installs them.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { titleOf, whyNoMessages } from "../../../src/sessions/session";
import { fail, say, SILENCE, startModel, use } from "../../support/model";
import { chooseFirst, held, openGemini, prepareGemini } from "../../support/more-terminals";
import { runCli } from "../../support/real-agents";
import { sessionOn } from "../../support/sessions";
import { until } from "../../support/until";
import { arrival, picks } from "../../support/window";
import { withWindows } from "../../support/with-windows";

const model = await startModel();
afterAll(model.stop);
const rig = withWindows();

test("Gemini CLI is seen to work, wait, ask, finish, be interrupted, fail and end", async () => {
  prepareGemini(rig.userHome);
  expect(await runCli(rig.userHome, ["setup", "gemini", "--permissions", "--yes"])).toMatchObject({ code: 0 });
  const window = await rig.window();
  const session = sessionOn(window);
  const terminal = openGemini(rig.userHome, model, rig.project);
  rig.afterTest(terminal.close);
  await terminal.shows(/Type your message/);
  const start = (text, ...replies) => (model.script(...replies), terminal.say(text, () => model.requests.length > 0));

  const command = "until [ -e go ]; do sleep 0.1; done";
  const first = held(use("run_shell_command", { command }));
  const question = use("ask_user", { question: "Which database?", options: ["Postgres", "SQLite"] }, "ask-user");
  await start("Fix the cart total", first, question, say("All **done**."));
  const working = await session.becomes("working");
  expect(working.caller).toMatchObject({ label: "Gemini CLI", folder: rig.project, pid: terminal.pid });
  expect(titleOf(working)).toBe("Fix the cart total");
  expect(whyNoMessages(working)).toMatch(/no route for messages/);

  first.release();
  expect((await session.becomes("waiting")).state.what).toBe(command);
  await chooseFirst(terminal, /Allow once/);
  // The command still runs, so Gemini CLI has yet to say that it was allowed.
  await session.becomes("working");
  writeFileSync(join(rig.project, "go"), "");

  const decision = await arrival(window.inbox);
  expect(decision.caller.id).toBe(working.caller.id);
  await window.inbox.submit(decision.key, picks(1));
  await session.becomes("finished");

  await start("Think for long", SILENCE);
  await session.becomes("working");
  terminal.press("Escape");
  await session.becomes("finished");

  const failure = held(fail(400, "No credit is left."));
  await start("Try again", failure);
  await session.becomes("working");
  failure.release();
  expect((await session.becomes("failed")).state.summary).toContain("No credit is left.");
  expect(terminal.screen()).not.toMatch(/hook.*(fail|warn)/i);

  await terminal.say("/quit", () => session.get().state.status === "ended");
  await until(() => session.get().readUntil === session.get().count, "its last words to count as read");
  expect(await session.events()).toMatchObject([
    { type: "prompt", text: "Fix the cart total" },
    { type: "decision", key: decision.key },
    { type: "finished", text: "All **done**." },
    { type: "prompt", text: "Think for long" },
    { type: "stopped" },
    { type: "prompt", text: "Try again" },
    { type: "failed" },
    { type: "ended" },
  ]);
  expect(window.desk.sessions.all()).toHaveLength(1);
});
