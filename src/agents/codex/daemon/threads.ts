// What the daemon tells of its threads without a subscription, which would keep them loaded.
import * as z from "zod";
import { RpcError } from "../../../protocol/rpc-lines";
import type { DaemonConnection } from "./connection";

const text = z.string().nullish();
const time = z.number().nullish();

const threadSchema = z.object({
  id: z.string(),
  cwd: z.string(),
  name: text,
  ephemeral: z.boolean(),
  source: z.unknown(),
  parentThreadId: text,
  agentNickname: text,
  agentRole: text,
  status: z.object({
    type: z.enum(["notLoaded", "idle", "systemError", "active"]),
    activeFlags: z.array(z.string()).default([]),
  }),
});
export type Thread = z.infer<typeof threadSchema>;

/** Other kinds of item use these names for other things. */
const itemSchema = z.object({
  type: z.string(),
  id: z.string(),
  text: text.catch(undefined),
  delivery: text.catch(undefined),
  content: z.array(z.object({ type: z.string(), text })).catch([]),
  startedAtMs: time,
  completedAtMs: time,
});
export type TurnItem = z.infer<typeof itemSchema>;

const turnSchema = z.object({
  id: z.string(),
  status: z.enum(["inProgress", "completed", "interrupted", "failed"]),
  items: z.array(itemSchema),
  error: z.object({ message: z.string() }).nullish(),
  /** In seconds. */
  startedAt: time,
  durationMs: time,
});
export type Turn = z.infer<typeof turnSchema>;

const itemPage = z.object({ data: z.array(z.object({ item: itemSchema })), nextCursor: text });

export async function loadedThreads(daemon: DaemonConnection): Promise<string[]> {
  return z.object({ data: z.array(z.string()) }).parse(await daemon.request("thread/loaded/list", {})).data;
}

/** Nothing for a thread that is gone, as one is that was deleted or never saved. */
export async function readThread(daemon: DaemonConnection, threadId: string): Promise<Thread | undefined> {
  try {
    return z.object({ thread: threadSchema }).parse(await daemon.request("thread/read", { threadId })).thread;
  } catch (error) {
    if (error instanceof RpcError && !(await loadedThreads(daemon)).includes(threadId)) return undefined;
    throw error;
  }
}

/** Oldest first, each with only its first prompt and its last message. */
export async function latestTurns(daemon: DaemonConnection, threadId: string, limit: number): Promise<Turn[]> {
  const page = await daemon.request("thread/turns/list", { threadId, limit }).catch((error: unknown) => {
    // It refuses until the thread has had its first prompt.
    if (error instanceof RpcError) return { data: [] };
    throw error;
  });
  return turnsIn(page);
}

/** For a moment at its start and at its end, a turn is listed as interrupted. One that really was has a duration. */
export function turnsIn(page: unknown): Turn[] {
  const [latest, ...earlier] = z.object({ data: z.array(turnSchema) }).parse(page).data;
  if (!latest) return [];
  const isUnfinished = latest.status === "interrupted" && typeof latest.durationMs !== "number";
  return [...earlier.reverse(), isUnfinished ? { ...latest, status: "inProgress" } : latest];
}

/** The turn with all its items, which include a plan and what the person typed while it ran. */
export async function withAllItems(daemon: DaemonConnection, threadId: string, turn: Turn): Promise<Turn> {
  const params = { threadId, turnId: turn.id, limit: 100, deferOutput: { commandExecution: true, mcpToolCall: true } };
  const items: TurnItem[] = [];
  try {
    for (let cursor: string | null | undefined; cursor !== null;) {
      const page = itemPage.parse(await daemon.request("thread/items/list", { ...params, cursor }));
      items.push(...page.data.map(({ item }) => item));
      cursor = page.nextCursor ?? null;
    }
  } catch (error) {
    // A thread that an older Codex began has no list of items.
    if (error instanceof RpcError) return turn;
    throw error;
  }
  return { ...turn, items };
}

export function textInput(text: string): object[] {
  return [{ type: "text", text }];
}
