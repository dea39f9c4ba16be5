import { version } from "../../package.json";
import type { Caller } from "../decisions/lifecycle";
import type { Receipt } from "../decisions/receipt";
import { Refusal } from "../decisions/refusal";
import type { Call } from "../decisions/waiters";

export const SERVER_INFO = { name: "ask-user", title: "Ask User", version };

/** The stateless revision, in which every request carries these keys in its `_meta`. */
export const MODERN = "2026-07-28";
export const ENVELOPE = {
  version: "io.modelcontextprotocol/protocolVersion",
  client: "io.modelcontextprotocol/clientInfo",
  capabilities: "io.modelcontextprotocol/clientCapabilities",
} as const;

export interface ToolCall extends Call {
  name: string;
  args: unknown;
  caller: Caller;
  /** The longest that this call may wait. */
  waitSeconds: number;
  /** Says what to return, and what to go on waiting for, if the connection is lost from here on. */
  accepted(this: void, result: ToolResult): void;
}

/** The structured content of a result: a receipt, a status, a job or a failure. */
export type ToolResult = { ok: boolean; [field: string]: unknown } | Receipt;

export async function resultOf(work: () => Promise<ToolResult>): Promise<ToolResult> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Refusal) return error.toFailure();
    throw error;
  }
}

export type ImageBlock = { type: "image"; mimeType: string; data: string };

/** Some clients show the model only the text and others only the structured content, so both carry all of it. */
export function toCallResult(result: ToolResult, images: ImageBlock[] = []) {
  return {
    content: [{ type: "text" as const, text: JSON.stringify(result) }, ...images],
    structuredContent: result,
    ...(!result.ok && { isError: true }),
  };
}
