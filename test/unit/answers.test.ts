import fc from "fast-check";
import { expect, test } from "vitest";
import { readAnswers } from "../../src/decisions/answers/answer-rules";
import { shownPresets } from "../../src/decisions/form";
import { parseRequest } from "../../src/decisions/requests/request";
import { readSelector, writeSelector } from "../../src/decisions/answers/selector";
import { DIGEST } from "../support/inbox";

const formOf = (args) => parseRequest({ question: "Go?", ...args }).form;
const read = (args, entry) => {
  const { answers, problems } = readAnswers(formOf(args), [{ picked: [], text: "", ...entry }]);
  return answers[0] ?? problems[0].message;
};
const options = ["Merge (Recommended)", { label: "Hold", value: "hold" }];

test.each([
  [{ options }, { picked: [0] }, { id: "q1", answer: "Merge (Recommended)" }],
  [{ options }, { picked: [1], text: " why " }, { id: "q1", answer: "hold", note: " why " }],
  [{ options }, { text: "Hold" }, { id: "q1", answer: "Hold", custom: true }],
  [{}, { text: " 8080\n" }, { id: "q1", answer: " 8080\n" }],
  [{ options, multi_select: true }, { picked: [1, 0, 1] }, { id: "q1", answer: ["Merge (Recommended)", "hold"] }],
  [{ options, multi_select: true }, { none: true }, { id: "q1", answer: [] }],
  [{ options, multi_select: true }, {}, "Pick at least one option, or type an answer."],
  [{ options }, { none: true }, "Pick an option, or type an answer."],
  [{ options, scope_digest: DIGEST }, { text: "yes" }, "Pick an option. Here, typed text is only a note."],
  [{ options }, { picked: [0, 1] }, "Pick only one option."],
  [{ options }, { picked: [2] }, "That option is not on the list."],
  [{}, { text: " \n" }, "Type an answer."],
])("%j with %j reads as %j", (args, entry, expected) => {
  expect(read(args, entry)).toEqual(expected);
});

test("text past the limit is refused, not cut", () => {
  expect(read({}, { text: "a".repeat(100_001) })).toMatch(/longer than 100,000/);
});

test.each([
  ["approve 3fa ", /Remove the space/],
  ["Approve 3FA", /case must match/],
  ["approve 3", /not complete/],
  ["approve 3fa9", /extra text/],
  ["approve 4fa", /character 9, which should be “3”/],
])("the near miss %j says why it is refused", (text, why) => {
  expect(read({ confirm_text: "approve 3fa" }, { text })).toMatch(why);
});

test("the recommended preset stands first in a single choice only", () => {
  const labels = (multi_select) =>
    shownPresets(formOf({ options: ["A", { label: "B", recommended: true }], multi_select }).questions[0]).map(
      ({ label }) => label,
    );
  expect([labels(false), labels(true)]).toEqual([
    ["B", "A"],
    ["A", "B"],
  ]);
});

const presets = ["High", "High", "nice to have", "low", "low"].map((group) => ({ group }));

test.each([
  ["1,3-5", [0, 2, 3, 4], []],
  [" 1  3 – 4; ", [0, 2, 3], []],
  ["１、２", [0, 1], []],
  ["ALL", [0, 1, 2, 3, 4], []],
  ["high low", [0, 1, 3, 4], []],
  ["Nice to have, #1", [0, 2], []],
  ["0, 6, 4-2, 2-99999999999, mid, 1", [0], ["0", "6", "4-2", "2-99999999999", "mid"]],
  ["none, 2", [1], ["none"]],
])("the selector %j picks %j and cannot read %j", (text, picked, unread) => {
  expect(readSelector(text, presets)).toEqual({ picked, unread, none: false });
});

test("a written selector reads back as the same picks", () => {
  const list = Array.from({ length: 40 }, () => ({}));
  fc.assert(
    fc.property(fc.subarray([...list.keys()]), (picked) => {
      expect(readSelector(writeSelector(picked), list)).toEqual({ picked, unread: [], none: false });
    }),
    { seed: 2 },
  );
});
