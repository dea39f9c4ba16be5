import { randomUUID } from "node:crypto";
import type { Caller } from "../../decisions/lifecycle";
import { oneLine } from "../../decisions/visible-text";

export interface ClientInfo {
  name: string;
  title?: string;
}

export const CODEX = "codex-mcp-client";
export const CLAUDE_CODE = "claude-code";
export const PROCESS_CALLER_PREFIX = "process:";

const LABELS = new Map([
  [CODEX, "Codex"],
  [CLAUDE_CODE, "Claude Code"],
  ["cursor-vscode", "Cursor"],
]);

const thisProcess = `${PROCESS_CALLER_PREFIX}${randomUUID()}`;

/** A caller is one conversation if the client names it, and otherwise this process. */
export function callerOf(client: ClientInfo, folder: string, conversation?: string): Caller {
  const name = oneLine(client.name, 100);
  return {
    id: conversation ? `${name}:${conversation.slice(0, 200)}` : thisProcess,
    client: name,
    label: LABELS.get(name) ?? (oneLine(client.title || name, 60) || "An agent"),
    folder,
    pid: process.pid,
  };
}

export function conversationOf(client: ClientInfo, threadId: unknown, env: NodeJS.ProcessEnv): string | undefined {
  if (typeof threadId === "string") return threadId;
  // Any program started from Claude Code inherits this variable.
  return client.name === CLAUDE_CODE ? env.CLAUDE_CODE_SESSION_ID : undefined;
}

/** How many seconds a call may wait: until just before its client would give up, unless `--wait` says otherwise. */
export function waitInForce(client: ClientInfo, flag: number | undefined, env: NodeJS.ProcessEnv): number {
  if (client.name !== CLAUDE_CODE) return flag ?? (client.name === CODEX ? 25 : 50);
  // Claude Code moves a long call to the background, and then tells the model that its result is no consent.
  const setting = env.CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS ?? "";
  const backgroundAfter = /^\d+$/.test(setting) ? Number(setting) / 1000 : 120;
  const ceiling = backgroundAfter === 0 ? Infinity : Math.min(110, Math.max(backgroundAfter - 10, backgroundAfter / 2));
  return Math.min(flag ?? 110, ceiling);
}
