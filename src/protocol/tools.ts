import * as z from "zod";
import { askArguments, awaitArguments, noArguments, withdrawArguments } from "../decisions/requests/request-schema";

export const INSTRUCTIONS = `Call ask_user when you need a decision that only the user can make. It shows a form in their editor and waits.
- Ask only for what is really missing. Never ask again what was answered or seek consent for work already authorised. Never ask for runtime permissions or secrets.
- One route owns a question: your built-in blocking question tool if it fits, else ask_user, else once in chat as the last thing you say. Do not repeat it in prose.
- Give every feasible choice as a complete value, with one honest recommendation. Use free text for unknown facts and confirm_text for exact confirmation. Put the report in context.
- Only status "answered" with your decision_id and scope_digest is consent: for that scope, once, and subject to its note. Changed scope needs a new decision_id and supersedes. Keep one open authorisation per workflow.
- On "pending" or "dismissed", do independent work or call await_decision. Do not poll without end: after a few waits, say what you are waiting for and stop. After a restart, call decision_status.`;

export interface ToolDefinition {
  name: string;
  description: string;
  inputSchema: { type: "object" };
  annotations: Record<string, boolean>;
  _meta?: Record<string, unknown>;
}

export function inputSchemaOf(schema: z.ZodObject): { type: "object" } {
  const { $schema: _, ...plain } = z.toJSONSchema(schema);
  return { ...plain, type: "object" };
}

export function decisionTools(): ToolDefinition[] {
  const tool = (name: string, schema: z.ZodObject, description: string): ToolDefinition => ({
    name,
    description,
    inputSchema: inputSchemaOf(schema),
    // Without this hint, agents ask for permission to ask.
    annotations: { readOnlyHint: true, openWorldHint: false },
    _meta: { "anthropic/alwaysLoad": true },
  });
  return [
    tool(
      "ask_user",
      askArguments,
      'Ask the user for a decision in a form, and wait. Only status "answered" is an answer; for any other, follow the hint. The user can comment on lines of the context: act on every entry of "comments", and ask about a revision with supersedes, which shows them what changed. The decision outlives this call.',
    ),
    tool("await_decision", awaitArguments, "Go on waiting for a pending or dismissed decision, or collect its result."),
    tool("withdraw_decision", withdrawArguments, "Cancel your open decision, such as one answered in chat."),
    tool("decision_status", noArguments, "Whether the user can be asked, and your open and uncollected decisions."),
  ];
}
