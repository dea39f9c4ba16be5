import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";
import { Server, type ServerContext } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";
import type { Inbox } from "../../decisions/inbox";
import type { Caller } from "../../decisions/lifecycle";
import { RpcError } from "../../protocol/rpc-lines";
import { callerSchema } from "../../storage/records";
import { serveDecisionCall } from "../../protocol/decision-calls";
import { FORWARDED, NOT_SERVING, resultOf, SERVER_INFO, toCallResult } from "../../protocol/mcp";
import type { ToolCall, ToolResult } from "../../protocol/mcp";
import { SocketTransport } from "./socket-transport";
import { decisionTools, INSTRUCTIONS } from "../../protocol/tools";

interface ProviderParts {
  window: { inbox: Inbox; isResponsive(): Promise<boolean>; assertOwner(): void };
  serveCodexCall?(call: ToolCall): Promise<ToolResult>;
}

const forwardedSchema = z.object({
  caller: callerSchema.omit({ transient: true }),
  id: z.string(),
  waitSeconds: z.number(),
  codex: z.boolean().optional(),
});

const PING_EVERY_MS = 10_000;
const DIRECT_WAIT_SECONDS = 50;

/** Serves MCP on one connection. */
export function serveConnection(socket: Socket, parts: ProviderParts): void {
  const direct: Caller = { id: `socket:${randomUUID()}`, client: "socket", label: "An MCP client", folder: "" };
  const createServer = () => {
    const server = new Server(SERVER_INFO, { capabilities: { tools: {} }, instructions: INSTRUCTIONS });
    server.setRequestHandler("tools/list", () => ({ tools: decisionTools() }));
    server.setRequestHandler("tools/call", async ({ params }, context) => {
      const forwarded = forwardedSchema.safeParse(context.mcpReq._meta?.[FORWARDED]).data;
      const call: ToolCall = {
        name: params.name,
        args: params.arguments,
        id: forwarded?.id ?? randomUUID(),
        caller: forwarded?.caller ?? direct,
        waitSeconds: forwarded?.waitSeconds ?? DIRECT_WAIT_SECONDS,
        signal: context.mcpReq.signal,
        accepted: (result) => reportAccepted(context, result),
      };
      return toCallResult(await serveCall(parts, call, forwarded?.codex === true));
    });
    return server;
  };
  serveStdio(createServer, { transport: new SocketTransport(socket) });
}

async function serveCall(parts: ProviderParts, call: ToolCall, mayRunCodex: boolean): Promise<ToolResult> {
  const { window } = parts;
  if (!(await window.isResponsive())) throw new RpcError(NOT_SERVING, "This window does not respond.");
  call.signal.throwIfAborted();
  assertStillOwner(window);
  const pings = setInterval(() => void window.isResponsive(), PING_EVERY_MS);
  const result = await resultOf(() =>
    mayRunCodex && parts.serveCodexCall && call.name.startsWith("codex_")
      ? parts.serveCodexCall(call)
      : serveDecisionCall(window.inbox, call),
  ).finally(() => clearInterval(pings));
  if (!result.ok) assertStillOwner(window);
  return result;
}

function assertStillOwner(window: ProviderParts["window"]): void {
  try {
    window.assertOwner();
  } catch {
    throw new RpcError(NOT_SERVING, "Another window owns this workspace now.");
  }
}

function reportAccepted({ mcpReq }: ServerContext, result: ToolResult): void {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return;
  const params = { progressToken, progress: 0, _meta: { [FORWARDED]: result } };
  mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
}
