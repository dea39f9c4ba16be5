import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Reminder } from "../../../src/away/reminders/reminder";
import { Emitter } from "../../../src/base/emitter";
import { BLANK_DRAFT } from "../../../src/decisions/form";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const pass = (seconds) => vi.advanceTimersByTime(seconds * 1000);

function watch(seconds = 120) {
  const [items, changed, claimed, told] = [new Map(), new Emitter(), new Set(), []];
  const rig = { told, claimed, seconds };
  rig.reminder = new Reminder({
    desk: { items: () => [...items.values()], onChange: changed.subscribe },
    afterSeconds: () => rig.seconds,
    claim: (key) => !claimed.has(key) && !!claimed.add(key),
    tell: (due) => told.push(due.map(({ decision }) => decision.key)),
  });
  rig.set = (key, { status = "pending", isWaitedFor = true, text } = {}) => {
    const draft = text ? { ...BLANK_DRAFT, entries: [{ picked: [], text }] } : BLANK_DRAFT;
    items.set(key, { decision: { key, status, form: {} }, draft, isWaitedFor });
    changed.emit();
  };
  return rig;
}

test("a waiting decision is told of once, when its time is up, and then no timer runs", () => {
  const { set, told } = watch();
  set("a");
  pass(119);
  expect(told).toEqual([]);
  pass(1);
  expect(told).toEqual([["a"]]);
  expect(vi.getTimerCount()).toBe(0);
  set("a", { status: "dismissed" });
  set("a");
  pass(1_000);
  expect(told).toEqual([["a"]]);
});

test("typing starts the time again, and keeps a decision out of another's reminder", () => {
  const { set, told } = watch();
  set("typed in");
  set("left alone");
  pass(100);
  set("typed in", { text: "hm" });
  pass(119);
  expect(told).toEqual([["left alone"]]);
  pass(1);
  expect(told).toEqual([["left alone"], ["typed in"]]);
});

test.each([{ status: "dismissed" }, { status: "answered" }, { isWaitedFor: false }])(
  "%o is never told of",
  (change) => {
    const { set, told } = watch();
    set("a");
    pass(60);
    set("a", change);
    pass(1_000);
    set("b");
    pass(120);
    expect(told).toEqual([["b"]]);
  },
);

test("an agent that is between two short waits loses no time, and goes along with the others", () => {
  const { set, told } = watch();
  set("a");
  set("b");
  pass(118);
  set("a", { isWaitedFor: false });
  set("b", { isWaitedFor: false });
  pass(4);
  expect(told).toEqual([]);
  set("a");
  expect(told).toEqual([["a", "b"]]);
});

test("a decision that was told of before a reload does not hurry a new one", () => {
  const { set, told, claimed } = watch();
  claimed.add("old");
  set("old");
  pass(100);
  set("new");
  pass(119);
  expect(told).toEqual([]);
  pass(1);
  expect(told).toEqual([["new"]]);
});

test("nobody is told while there is no time set, and what still waits is told of once there is", () => {
  const rig = watch();
  rig.seconds = undefined;
  rig.set("a");
  pass(1_000);
  expect(rig.told).toEqual([]);
  rig.seconds = 0;
  rig.reminder.review();
  expect(rig.told).toEqual([["a"]]);
});

test("questions that never stop coming do not hold a reminder back for ever", () => {
  const { set, told } = watch(0);
  for (let second = 0; second < 11; second++) {
    set(`q${second}`);
    pass(1);
  }
  expect(told).toHaveLength(1);
});

test("any burst gives one reminder, whatever the time that is set", () => {
  const gaps = fc.array(fc.integer({ min: 0, max: 1_400 }), { minLength: 1, maxLength: 7 });
  const property = fc.property(gaps, fc.constantFrom(0, 1, 5, 120), (pauses, seconds) => {
    const { set, told } = watch(seconds);
    for (const [index, pause] of pauses.entries()) {
      set(`q${index}`);
      pass(pause / 1000);
    }
    pass(1_000);
    expect(told.map((keys) => keys.length)).toEqual([pauses.length]);
  });
  fc.assert(property, { seed: 17 });
});
