import { existsSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { nameFor } from "../../base/digest";
import { askUserHome } from "../../base/home";
import type { ClientTraits } from "../clients";
import type { HookSession } from "./hook-session";
import { closedFor, RELOAD_MS } from "../../protocol/window-entry";

/** The fields that every agent's hook events have. */
export interface HookEvent extends Record<string, unknown> {
  hook_event_name: string;
  session_id: string;
  cwd: string;
}

export interface HookAgent {
  traits: ClientTraits;
  /** The agent's own process, if the hook can know it. */
  pid: number | undefined;
  /** Its terminal asks while the hook runs, so a hook that waits for a reloading window holds nothing up. */
  asksMeanwhile?: boolean;
  /** Whether a person is there to be asked, as far as the agent tells. */
  isAttended(event: HookEvent): boolean | Promise<boolean>;
  /** Resolves with the decision for the agent, or with nothing to let its terminal ask. */
  decide(event: HookEvent, session: HookSession): Promise<object | undefined>;
}

/** Is there while a conversation may have a notice. It lies among the callers' files, and is swept with them. */
export function noticeMark(sessionId: string): string {
  return join(askUserHome(), "callers", `${nameFor(sessionId)}.notice`);
}

/**
 * Serves one event of the permission hooks. On any doubt or failure it prints nothing, and the terminal asks.
 * It runs for every prompt and turn, so it loads no more until it knows that there is something to do.
 */
export async function runHook(agent: HookAgent): Promise<void> {
  try {
    const event: HookEvent = Object(await json(process.stdin));
    const { hook_event_name: name, session_id: sessionId } = event;
    if (typeof sessionId !== "string" || typeof event.cwd !== "string") return;
    const isDue =
      name === "UserPromptSubmit" ? existsSync(noticeMark(sessionId)) : name === "Stop" || name === "PermissionRequest";
    if (
      !isDue ||
      !(await hasWindow(name === "PermissionRequest" && agent.asksMeanwhile === true)) ||
      !(await agent.isAttended(event))
    )
      return;

    const session = new (await import("./hook-session")).HookSession(agent, event);
    if (name === "UserPromptSubmit") return await session.wentOn();
    if (name === "Stop") return await session.finished();
    const decision = await agent.decide(event, session);
    if (decision) console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: name, decision } }));
  } catch (error) {
    (await import("../bridge-log")).bridgeLog(askUserHome())("A permission hook stepped aside.", { error });
  }
}

async function hasWindow(orReloading: boolean): Promise<boolean> {
  const { Registry } = await import("../../windows/registry");
  const windows = await new Registry(askUserHome()).windows();
  return windows.some((window) => window.closedAt === undefined || (orReloading && closedFor(window) < RELOAD_MS));
}
