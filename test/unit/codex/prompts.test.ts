import { PassThrough } from "node:stream";
import { afterEach, expect, test, vi } from "vitest";
import { commandPrompt } from "../../../src/agents/codex/prompts/approvals";
import { Countdown } from "../../../src/agents/codex/runs/countdown";
import { InputRouter } from "../../../src/agents/codex/runs/input-router";
import { rateLimitOf } from "../../../src/agents/codex/runs/readiness";
import { Peer } from "../../../src/protocol/peer";

afterEach(() => vi.useRealTimers());

test.each([
  ["something/new", {}, -32601],
  ["item/tool/requestUserInput", { questions: "?" }, -32602],
  ["item/commandExecution/requestApproval", { command: "ls" }, -32000],
])("%s with %j gets the error %i and never hangs", async (method, params, code) => {
  const route = { respond: () => new Promise(() => {}), timeoutSeconds: 0.01 };
  const router = new InputRouter({ questions: route, approvals: route }, { whileWaiting: (work) => work() });
  const [toUs, toCodex] = [new PassThrough(), new PassThrough()];
  const ours = new Peer(toUs, toCodex, { onRequest: (request) => router.serve(request, new AbortController().signal) });
  await expect(new Peer(toCodex, toUs, {}).request(method, params)).rejects.toMatchObject({ code });
  toUs.end();
  await ours.closed;
});

test("an approval grants only what Codex offered and the person picked", () => {
  const { form, reply } = commandPrompt({
    command: "ls",
    availableDecisions: ["accept", "acceptForSession", "somethingNew", "decline"],
  });
  const answered = (answer) => ({ status: "answered", answers: [{ id: "decision", answer }] });
  expect(form.questions[0]).toMatchObject({
    allowCustom: false,
    presets: [{ value: "accept" }, { value: "acceptForSession" }],
  });
  expect(
    [answered("acceptForSession"), answered("somethingNew"), { status: "cancelled" }].map(
      (outcome) => reply(outcome).decision,
    ),
  ).toEqual(["acceptForSession", "decline", "decline"]);
});

test("a deadline does not count the time spent waiting for a person", () => {
  vi.useFakeTimers();
  const expired = vi.fn();
  const deadline = new Countdown(1_800, expired);
  for (const [isRunning, seconds] of [
    [true, 1_000],
    [false, 50_000],
    [true, 799],
  ]) {
    deadline.run(isRunning);
    vi.advanceTimersByTime(seconds * 1_000);
  }
  expect(expired).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1_000);
  expect(expired).toHaveBeenCalledOnce();
});

test.each([
  [undefined, "unavailable"],
  [{ rateLimits: {} }, "unknown"],
  [{ rateLimits: { primary: { usedPercent: 10 } } }, "available"],
  [{ rateLimits: { primary: { usedPercent: 10 }, secondary: { usedPercent: 85 } } }, "limited"],
  [{ rateLimits: { primary: { usedPercent: 100 } } }, "exhausted"],
  [{ rateLimits: { spendControlReached: true } }, "blocked"],
  [{ rateLimits: { rateLimitReachedType: "workspace_member_credits_depleted" } }, "blocked"],
])("the rate limits %j are %s", (reply, state) => {
  expect(rateLimitOf(reply).state).toBe(state);
});
