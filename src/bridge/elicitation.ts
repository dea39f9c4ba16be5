import * as z from "zod";
import {
  markedLabel,
  shownPresets,
  type Entry,
  type Preset,
  type Question,
  type Questionnaire,
} from "../decisions/form";
import { readSelector } from "../decisions/answers/selector";
import { visible } from "../base/visible-text";

/**
 * This revision of MCP added multiple choice, and replaced `enumNames` with options that carry a title. With an older
 * client, the person makes a multiple choice by typing a selector.
 */
const FIRST_WITH_TITLED_OPTIONS = "2025-11-25";

function fieldName(form: Questionnaire, index: number, part: "choice" | "text"): string {
  return form.listed ? `q${index + 1}_${part}` : part;
}

/** Our form, as the client's own form can show it. No field has a default: nothing is preselected. */
export function toElicitation(form: Questionnaire, protocol: string) {
  const properties: Record<string, object> = {};
  const required: string[] = [];
  const hasTitledOptions = protocol >= FIRST_WITH_TITLED_OPTIONS;
  form.questions.forEach((question, index) => {
    const [choice, text] = [fieldName(form, index, "choice"), fieldName(form, index, "text")];
    const heading = form.listed ? visible(question.text) : "Answer";
    if (question.presets.length === 0) {
      const { confirmText } = question;
      properties[text] = { type: "string", title: confirmText ? `Type exactly: ${confirmText}` : heading };
      required.push(text);
      return;
    }
    properties[choice] = { title: heading, ...choiceField(question, hasTitledOptions) };
    properties[text] = { type: "string", title: question.allowCustom ? "Your own answer, or a note" : "Note" };
    if (!question.allowCustom) required.push(choice);
  });
  const message = [form.context, ...form.questions.flatMap(({ heading, text }) => [heading, text])]
    .filter(Boolean)
    .join("\n\n");
  return { message: visible(message), requestedSchema: { type: "object", properties, required } };
}

function choiceField(question: Question, hasTitledOptions: boolean): object {
  const shown = shownPresets(question);
  if (hasTitledOptions) {
    const options = shown.map((preset) => ({ const: preset.value, title: describe(preset) }));
    return question.multiSelect ? { type: "array", items: { anyOf: options } } : { type: "string", oneOf: options };
  }
  if (!question.multiSelect) {
    return { type: "string", enum: shown.map(({ value }) => value), enumNames: shown.map(describe) };
  }
  const list = shown.map((preset) => `${preset.index + 1}. ${describe(preset)}`);
  return {
    type: "string",
    description: [...list, "Type numbers such as 1,3-5, a group's name, all or none."].join("\n"),
  };
}

function describe(preset: Preset): string {
  const group = preset.group === undefined ? "" : `[${preset.group}] `;
  return visible(`${group}${markedLabel(preset)}${preset.description ? ` — ${preset.description}` : ""}`);
}

export const replySchema = z.object({
  action: z.enum(["accept", "decline", "cancel"]),
  content: z.record(z.string(), z.union([z.string(), z.array(z.string())]).nullish()).nullish(),
});

/** What the person entered. A choice that is not on the list becomes -1, which the answer rules refuse. */
export function toEntries(form: Questionnaire, content: z.infer<typeof replySchema>["content"]): Entry[] {
  return form.questions.map((question, index) => {
    const choice = content?.[fieldName(form, index, "choice")] || [];
    const text = content?.[fieldName(form, index, "text")] ?? "";
    if (typeof text !== "string") return { picked: [-1], text: "" };
    if (question.multiSelect && typeof choice === "string") {
      const { picked, none, unread } = readSelector(choice, question.presets);
      return { picked: unread.length > 0 ? [-1] : picked, none, text };
    }
    return { picked: [choice].flat().map((value) => question.presets.findIndex((p) => p.value === value)), text };
  });
}
