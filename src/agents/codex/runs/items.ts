import * as z from "zod";
import { fenced } from "../../../base/visible-text";
import { fileChanges } from "../prompts/approvals";
import { asyncQuestions } from "../prompts/questions";

const id = z.string();

/** The items of a turn that we act on or show. */
export const itemEvent = z.object({
  threadId: z.string(),
  item: z.discriminatedUnion("type", [
    z.object({
      type: z.literal("agentMessage"),
      id,
      text: z.string(),
      delivery: z.string().nullish(),
      questions: asyncQuestions.nullish(),
    }),
    z.object({ type: z.literal("plan"), id, text: z.string() }),
    z.object({
      type: z.literal("commandExecution"),
      id,
      command: z.string(),
      status: z.string(),
      exitCode: z.number().nullish(),
    }),
    z.object({ type: z.literal("fileChange"), id, changes: fileChanges, status: z.string() }),
    z.object({ type: z.literal("mcpToolCall"), id, server: z.string(), tool: z.string(), status: z.string() }),
    z.object({ type: z.literal("webSearch"), id, query: z.string() }),
  ]),
});
export type Item = z.infer<typeof itemEvent>["item"];

/** A finished item, as Markdown for the transcript. */
export function describeItem(item: Item): string {
  switch (item.type) {
    case "agentMessage":
      return item.text;
    case "plan":
      return `### Plan\n\n${item.text}`;
    case "commandExecution":
      return `Command ${item.status}${item.exitCode ? ` with exit code ${item.exitCode}` : ""}:\n\n${fenced(item.command, "sh")}`;
    case "fileChange":
      return `File change ${item.status}:\n\n${item.changes.map(({ kind, path }) => `- ${kind.type} ${path}`).join("\n")}`;
    case "mcpToolCall":
      return `Tool ${item.server}.${item.tool} ${item.status}.`;
    case "webSearch":
      return `Searched the web for: ${item.query}`;
  }
}
