import fc from "fast-check";
import { expect, test } from "vitest";
import { Refusal } from "../../src/decisions/refusal";
import { parseRequest } from "../../src/decisions/requests/request";
import { DIGEST } from "../support/inbox";

const question = "Colour?";
const options = ["Red", "Blue"];

function refusalOf(args) {
  try {
    return parseRequest(args);
  } catch (error) {
    return { code: error.code, message: error.message };
  }
}

test.each([
  ["a list as a JSON string", { question, options: '["Red","Blue"]' }, { question, options }],
  [
    "blanks in unused fields",
    { question, options: [], context: "", decision_id: null, scope_digest: "", questions: [] },
    { question },
  ],
  [
    "scalars as strings",
    { question, options, multi_select: "True", wait_seconds: "0" },
    { question, options, multi_select: true, wait_seconds: 0 },
  ],
  [
    "numbers for strings",
    { question, options: [80, 443], decision_id: 7 },
    { question, options: ["80", "443"], decision_id: "7" },
  ],
  ["Codex's own shape", { questions: [{ title: question, options }] }, { questions: [{ question, options }] }],
  [
    "Claude Code's own shape",
    { questions: [{ question, options, multiSelect: true }] },
    { questions: [{ question, options, multi_select: true }] },
  ],
  [
    "nested blanks and strings",
    {
      question: "",
      multi_select: false,
      questions: `[{"question":"${question}","id":"","options":[{"label":"Red","value":"","recommended":"false"}]}]`,
    },
    { questions: [{ question, options: ["Red"] }] },
  ],
])("%s means the same as the clean call", (_, sent, clean) => {
  expect(parseRequest(sent)).toEqual(parseRequest(clean));
});

test.each([
  [{ question, option: options }, /Unknown field: option\. Valid fields: question, options, /],
  [{ question, options: "Red, Blue" }, /options must be a JSON array/],
  [{ question, options: ["Red", "Red"] }, /duplicate value "Red"/],
  [{ question, options: ["Red", "Red "] }, /duplicate label "Red"/],
  [{ question, options: ["Red", " "] }, /options\[1\] is blank/],
  [{ question, options: [{ name: "Red" }] }, /options\[0\]/],
  [{ question: "  " }, /question is required/],
  [{ question, scope_digest: DIGEST.toUpperCase() }, /scope_digest must be .* lower case/],
  [{ question, questions: [{ question }] }, /Send one of question and questions/],
  [{ questions: [{ question }, { question, id: "q1" }] }, /duplicate id "q1"/],
  [{ questions: [{ question }], options }, /options cannot stand beside questions/],
  [{ question, options, confirm_text: "go" }, /confirm_text excludes options/],
  [{ question, confirm_text: "go\u200B" }, /one line of visible text/],
  [{ question, multi_select: true }, /multi_select needs options/],
  [{ question, wait_seconds: "soon" }, /wait_seconds must be a number/],
  [{ question, decision_id: "a", supersedes: "a" }, /another decision/],
  [{ question, permission: true }, /Unknown field: permission/],
  [{ questions: [{ question, secret: true }] }, /Unknown field in questions\[0\]: secret/],
])("%j is refused with the field and the fix", (args, message) => {
  expect(refusalOf(args)).toEqual({ code: "invalid_arguments", message: expect.stringMatching(message) });
});

test.each([
  ["question", 8_000, (text) => ({ question: text })],
  ["context", 200_000, (text) => ({ question, context: text })],
  ["decision_id", 128, (text) => ({ question, decision_id: text })],
  ["label", 1_000, (text) => ({ question, options: [text] })],
  ["description", 2_000, (text) => ({ question, options: [{ label: "A", description: text }] })],
])("%s takes %i code points and no more", (field, limit, argsWith) => {
  expect(refusalOf(argsWith("😀".repeat(limit)))).toHaveProperty("form");
  expect(refusalOf(argsWith("a".repeat(limit + 1)))).toEqual({
    code: "limit_exceeded",
    message: expect.stringContaining(field),
  });
});

test("there can be 200 options and 10 questions", () => {
  const many = (length) => Array.from({ length }, (_, index) => `n${index}`);
  expect(refusalOf({ question, options: many(200) })).toHaveProperty("form");
  expect(refusalOf({ question, options: many(201) }).code).toBe("limit_exceeded");
  expect(refusalOf({ questions: many(10).map((text) => ({ question: text })) })).toHaveProperty("form");
  expect(refusalOf({ questions: many(11).map((text) => ({ question: text })) }).code).toBe("limit_exceeded");
});

test("a call that brings its own digest has a closed list, unless it says otherwise", () => {
  const allowsCustom = (args) => parseRequest({ question, options, ...args }).form.questions[0].allowCustom;
  expect([{}, { scope_digest: DIGEST }, { scope_digest: DIGEST, allow_custom: true }].map(allowsCustom)).toEqual([
    true,
    false,
    true,
  ]);
});

test("any JSON is either a request or a refusal", () => {
  const name = fc.constantFrom(
    "question",
    "options",
    "questions",
    "multi_select",
    "context",
    "title",
    "__proto__",
    "constructor",
  );
  fc.assert(
    fc.property(fc.oneof(fc.jsonValue(), fc.dictionary(name, fc.jsonValue())), (args) => {
      try {
        return parseRequest(args).form.questions.length > 0;
      } catch (error) {
        return error instanceof Refusal;
      }
    }),
    { seed: 1, numRuns: 1_000 },
  );
});
