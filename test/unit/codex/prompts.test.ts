import { PassThrough } from "node:stream";
import { afterEach, expect, test, vi } from "vitest";
import { commandPrompt } from "../../../src/agents/codex/prompts/approvals";
import { Countdown } from "../../../src/agents/codex/runs/countdown";
import { InputRouter } from "../../../src/agents/codex/runs/input-router";
import { rateLimitOf } from "../../../src/agents/codex/runs/readiness";
import { Secrets } from "../../../src/agents/codex/runs/secrets";
import { Peer } from "../../../src/protocol/peer";

afterEach(() => vi.useRealTimers());

test.each([
  ["something/new", {}, -32601],
  ["item/tool/requestUserInput", { questions: "?" }, -32602],
  ["item/commandExecution/requestApproval", { command: "ls" }, -32000],
])("%s with %j gets the error %i and never hangs", async (method, params, code) => {
  const route = { respond: () => new Promise(() => {}), timeoutSeconds: 0.01 };
  const router = new InputRouter(
    { questions: route, approvals: route },
    { whileWaiting: (work) => work(), write: () => {}, secrets: new Secrets() },
  );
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

test("a secret that Codex repeats is masked in every field, and Codex still gets the value that was picked", async () => {
  const [forms, written] = [[], []];
  const respond = async (form) => {
    forms.push(form);
    const [{ id, presets }] = form.questions;
    return { status: "answered", answers: [{ id, answer: presets[1]?.value ?? 'hunter"2' }] };
  };
  const route = { respond, timeoutSeconds: Infinity };
  const run = { whileWaiting: (work) => work(), write: (text) => written.push(text), secrets: new Secrets() };
  const router = new InputRouter({ questions: route, approvals: route }, run);
  const { signal } = new AbortController();
  const ask = (question) =>
    router.serve({ method: "item/tool/requestUserInput", params: { questions: [question] }, signal }, signal);

  await ask({ id: "token", question: "Token?", isSecret: true });
  const said = 'Use hunter"2';
  const options = ["Use ••••", said].map((label) => ({ label, description: said }));
  expect(await ask({ id: said, header: said, question: said, options })).toEqual({
    answers: { [said]: { answers: [said] } },
  });
  const params = { permissions: { path: said }, reason: said };
  await router.serve({ method: "item/permissions/requestApproval", params, signal }, signal);
  expect(JSON.stringify([forms, written])).not.toContain("hunter");
});
