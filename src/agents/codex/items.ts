import * as z from "zod";
import { fileChanges } from "./prompts/approvals";
import { asyncQuestions } from "./prompts/questions";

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
      aggregatedOutput: z.string().nullish(),
    }),
    z.object({ type: z.literal("fileChange"), id, changes: fileChanges, status: z.string() }),
    z.object({ type: z.literal("mcpToolCall"), id, server: z.string(), tool: z.string(), status: z.string() }),
    z.object({ type: z.literal("webSearch"), id, query: z.string() }),
  ]),
});
export type Item = z.infer<typeof itemEvent>["item"];
