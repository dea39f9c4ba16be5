import type * as z from "zod";
import { parseArguments } from "./arguments";
import type { Preset, Question, QuestionForm } from "../form";
import { requestFor, type Request } from "../identity";
import { formatCount, isLongerThan, LIMITS } from "../limits";
import { invalid, Refusal } from "../refusal";
import { acceptedAskArguments, type questionArguments } from "./request-schema";
import { oneLine, visible } from "../../base/visible-text";

type AskArguments = z.infer<typeof acceptedAskArguments>;
type QuestionArguments = z.infer<typeof questionArguments>;

/** Checks the arguments of `ask_user` and freezes them into a request. */
export function parseRequest(sent: unknown): Request & { form: QuestionForm; waitSeconds?: number } {
  const args = parseArguments(acceptedAskArguments, sent);
  for (const name of ["decision_id", "supersedes", "workflow"] as const) checkLength(name, args[name], LIMITS.id);
  checkLength("context", args.context, LIMITS.context);
  if (args.supersedes !== undefined && args.supersedes === args.decision_id) {
    throw invalid("supersedes must name another decision: give this one a new decision_id.");
  }
  const form: QuestionForm = {
    kind: "question",
    questions: args.questions ? listedQuestions(args, args.questions) : [singleQuestion(args)],
    listed: args.questions !== undefined,
    context: args.context,
  };
  const { decision_id: id, scope_digest: scopeDigest, supersedes, workflow } = args;
  const title = args.questions && args.header;
  checkLength("title", title, LIMITS.label);
  const request = requestFor(title ? asHashed(form, title) : form, { id, scopeDigest, supersedes, workflow });
  return { ...request, form: title ? withHeading(form, title) : form, waitSeconds: args.wait_seconds };
}

function withHeading(form: QuestionForm, heading: string): QuestionForm {
  return { ...form, questions: form.questions.map((question, at) => (at === 0 ? { ...question, heading } : question)) };
}

/** Stored content hashes count a title as a Markdown heading above the context, and a repeated request must match. */
function asHashed(form: QuestionForm, title: string): QuestionForm {
  const heading = `## ${title
    .replace(/\s+/g, " ")
    .trim()
    .replace(/[`*_[\]<>&#~]/g, "\\$&")}`;
  return { ...form, context: form.context === undefined ? heading : `${heading}\n\n${form.context}` };
}

function singleQuestion(args: AskArguments): Question {
  const { question, confirm_text: confirmText } = args;
  if (question === undefined) throw invalid("question is required and must not be blank, unless questions is given.");
  const frozen = freezeQuestion({ ...args, question }, "q1", "", allowsCustom(args));
  if (confirmText === undefined) return frozen;
  if (args.options) throw invalid("confirm_text excludes options: send one of them.");
  checkLength("confirm_text", confirmText, LIMITS.label);
  if (confirmText !== confirmText.trim() || /[\n\t]/.test(confirmText) || visible(confirmText) !== confirmText) {
    throw invalid("confirm_text must be one line of visible text with no space around it, so that it can be typed.");
  }
  return { ...frozen, confirmText };
}

function listedQuestions(args: AskArguments, listed: QuestionArguments[]): Question[] {
  if (args.question !== undefined) throw invalid("Send one of question and questions, not both.");
  if (args.confirm_text !== undefined) throw invalid("confirm_text goes with question, not with questions.");
  for (const name of ["options", "multi_select"] as const) {
    if (args[name]) throw invalid(`${name} cannot stand beside questions: move it into the question it belongs to.`);
  }
  const questions = listed.map((question, index) =>
    freezeQuestion(question, question.id ?? `q${index + 1}`, `questions[${index}].`, allowsCustom(args)),
  );
  checkDistinct(
    "questions",
    "id",
    questions.map((question) => question.id),
  );
  return questions;
}

function allowsCustom(args: AskArguments): boolean {
  return args.allow_custom ?? args.scope_digest === undefined;
}

// Stored content hashes depend on the order of the fields built here.
function freezeQuestion(args: QuestionArguments, id: string, path: string, allowCustom: boolean): Question {
  const options = args.options ?? [];
  checkLength(`${path}id`, id, LIMITS.id);
  checkLength(`${path}header`, args.header, LIMITS.label);
  checkLength(`${path}question`, args.question, LIMITS.question);
  if (args.multi_select && options.length === 0) throw invalid(`${path}multi_select needs options to pick from.`);
  const presets = options.map((option, index) =>
    freezePreset(typeof option === "string" ? { label: option } : option, `${path}options[${index}]`),
  );
  checkDistinct(
    `${path}options`,
    "value",
    presets.map((preset) => preset.value),
  );
  checkDistinct(`${path}options`, "label", presets.map(asRead));
  return {
    id,
    header: args.header,
    text: args.question,
    presets,
    multiSelect: args.multi_select ?? false,
    allowCustom: presets.length === 0 || (args.allow_custom ?? allowCustom),
  };
}

function freezePreset(option: Partial<Preset> & { label: string }, path: string): Preset {
  const { label, value = label, description, group, recommended, preview } = option;
  if (label.trim() === "") throw invalid(`${path} is blank: give it a label or remove it.`);
  for (const [name, text] of Object.entries({ label, value, group }))
    checkLength(`${path}.${name}`, text, LIMITS.label);
  checkLength(`${path}.description`, description, LIMITS.description);
  checkLength(`${path}.preview`, preview, LIMITS.preview);
  return { label, value, description, group, recommended: recommended || undefined, preview };
}

/** Two presets are alike when the person could not tell them apart. */
function asRead({ label, description, group }: Preset): string {
  const parts = [label, description, group].filter((part) => part !== undefined);
  return parts.map((part) => part.normalize().replace(/\s+/g, " ").trim()).join(" / ");
}

function checkDistinct(path: string, kind: string, texts: string[]): void {
  const duplicate = texts.find((text, index) => texts.indexOf(text) !== index);
  if (duplicate === undefined) return;
  throw invalid(`${path} has the duplicate ${kind} "${oneLine(duplicate, 80)}": make each one different.`);
}

export function checkLength(path: string, text: string | undefined, limit: number): void {
  if (text === undefined || !isLongerThan(text, limit)) return;
  throw new Refusal("limit_exceeded", `${path} is longer than ${formatCount(limit)} characters: shorten it.`);
}
