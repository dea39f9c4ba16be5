import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import * as z from "zod";
import { isRunning } from "../base/processes";
import { callerFromRelease1, isReserved, type Caller } from "../decisions/caller";
import { isOpenStatus } from "../decisions/lifecycle";
import { LIMITS } from "../decisions/limits";
import { invalid, Refusal } from "../decisions/refusal";
import { isDecisionTool, serveDecisionCall } from "../protocol/decision-calls";
import { FORWARDED, NOT_SERVING, resultOf, type ToolCall, type ToolResult } from "../protocol/mcp";
import { serveAgent } from "../protocol/mcp-endpoint";
import { RpcError } from "../protocol/rpc-lines";
import { decisionTools } from "../protocol/tools";
import { callerSchema } from "../storage/records";
import { describeCheckout } from "./checkout";
import type { Pulse } from "./pulse";
import type { Inbox } from "../decisions/inbox";
import { isHookCall } from "../protocol/hook-calls";

interface ProviderParts {
  host: { inbox: Inbox; assertOwner(): void };
  pulse: Pulse;
  showsNotices(): boolean;
  serveCodexCall?(this: void, call: ToolCall): Promise<ToolResult>;
}

const forwardedSchema = z.object({
  caller: callerSchema,
  id: z.string(),
  firstSentAt: z.number().optional(),
  waitSeconds: z.number(),
  codex: z.boolean().optional(),
});

const PING_EVERY_MS = 10_000;
/** The window has one thread for a new form and for our check on it, so the form goes first. */
const PAINT_MS = 25;
const DIRECT_WAIT_SECONDS = 50;
/** Room for what a bridge adds to a message that was within the limit when it got it. */
const FORWARDING_BYTES = 16_384;

/** Serves MCP on one connection. */
export function serveConnection(socket: Socket, parts: ProviderParts): Promise<void> {
  const direct: Caller = { id: `socket:${randomUUID()}`, client: "socket", label: "An MCP client", folder: "" };
  return serveAgent(socket, socket, {
    maxBytes: LIMITS.messageBytes + FORWARDING_BYTES,
    list: async () => decisionTools(),
    call: ({ name, args, meta, signal, report }) => {
      const forwarded = forwardedSchema.safeParse(meta[FORWARDED]).data;
      const call: ToolCall = {
        name,
        args,
        signal,
        id: forwarded?.id ?? randomUUID(),
        firstSentAt: forwarded?.firstSentAt,
        caller: forwarded ? asSeenHere(forwarded.caller) : direct,
        waitSeconds: forwarded?.waitSeconds ?? DIRECT_WAIT_SECONDS,
        accepted: (result) => report({ [FORWARDED]: result }),
      };
      return whileServing(parts, socket, call, (guarded) => serveByKind(parts, guarded, forwarded?.codex === true));
    },
  });
}

async function serveByKind(parts: ProviderParts, call: ToolCall, mayRunCodex: boolean): Promise<ToolResult> {
  const { name } = call;
  if (isReserved(call.caller)) throw invalid("This client's name is reserved for Ask User itself. Give it another.");
  if (isHookCall(name)) {
    const { servePrompt, serveReport } = await import("./hook-service");
    if (name === "hook_prompt") return serveWhileChecking(parts, call, servePrompt);
    return serveReport(parts.host.inbox, name, call, parts.showsNotices());
  }
  return mayRunCodex && !isDecisionTool(name)
    ? serveCodexCall(parts, call)
    : serveWhileChecking(parts, call, serveDecisionCall);
}

function asSeenHere(sent: Caller): Caller {
  const caller = { ...sent, checkout: describeCheckout(sent.folder) };
  if (caller.pid === undefined || caller.pidSpace !== undefined) return caller;
  // A bridge of release 1 does not say where it runs. It is calling now, so if we cannot see it we never will.
  return { ...callerFromRelease1(caller), pidSpace: isRunning(caller.pid) ? undefined : "elsewhere" };
}

/** Sends the bridge to look again if this host has lost its window or its workspace, now or during the call. */
async function whileServing(
  { host, pulse }: ProviderParts,
  socket: Socket,
  call: ToolCall,
  serve: (call: ToolCall) => Promise<ToolResult>,
): Promise<ToolResult> {
  const isOwner = () => {
    try {
      host.assertOwner();
      return true;
    } catch {
      return false;
    }
  };
  if (!isOwner()) throw new RpcError(NOT_SERVING, "Another window owns this workspace now.");
  if (pulse.isSilent) throw silent();
  // The question may be stored by now. A refusal would let its bridge ask it elsewhere, and a lost connection does not.
  const assertServing = () => {
    if (!isOwner()) socket.destroy();
    if (pulse.isSilent) throw silent();
  };
  const ended = new AbortController();
  call.signal.addEventListener("abort", () => ended.abort(call.signal.reason));
  const watch = pulse.onChange(() => ended.abort(silent()));
  const pings = setInterval(() => void pulse.confirm(), PING_EVERY_MS);
  try {
    const result = await resultOf(() => serve({ ...call, signal: ended.signal }));
    // Only the owner can say that a decision is still open: a write that a takeover left unconfirmed may have ended it.
    if (!result.ok || ended.signal.aborted || isOpenStatus(Object(result).status)) assertServing();
    return result;
  } catch (error) {
    assertServing();
    throw error;
  } finally {
    clearInterval(pings);
    watch.dispose();
  }
}

/**
 * The check on the window runs beside the call, so that it delays no form. The bridge hears that a question is taken
 * only once the window has replied. If it never does, the question is taken back, to be asked where it will be seen.
 */
async function serveWhileChecking(
  { host: { inbox }, pulse }: ProviderParts,
  call: ToolCall,
  serve: (inbox: Inbox, call: ToolCall) => Promise<ToolResult>,
): Promise<ToolResult> {
  const startedAt = Date.now();
  const confirm = () => pulse.confirm();
  let askedId: unknown;
  const accepted = (result: ToolResult) => {
    askedId = result.decision_id;
    void isAlive.then((alive) => alive && call.accepted(result));
  };
  const served = serve(inbox, { ...call, accepted });
  const isAlive = Promise.race([served, delay(PAINT_MS)]).then(confirm, confirm);
  const result = await served.catch((error: unknown) => {
    if (!pulse.isSilent) throw error;
  });
  // A final receipt is recorded as collected, and must reach its caller.
  if (result && (("status" in result && !isOpenStatus(result.status)) || (await isAlive))) return result;
  const asked = inbox.open().find(({ id, caller }) => id === askedId && caller.id === call.caller.id);
  if (!(await isAlive) && asked && asked.createdAt >= startedAt && !asked.replaces) await inbox.retract(asked.key);
  throw silent();
}

async function serveCodexCall(parts: ProviderParts, call: ToolCall): Promise<ToolResult> {
  if (!(await parts.pulse.confirm())) throw silent();
  if (parts.serveCodexCall) return parts.serveCodexCall(call);
  throw new Refusal("editor_required", "No window has that project open. Its jobs are kept until one does.");
}

function silent(): RpcError {
  return new RpcError(NOT_SERVING, "This window does not respond.");
}
