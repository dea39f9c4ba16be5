import type { Readable, Writable } from "node:stream";
import * as z from "zod";
import { LIMITS } from "../decisions/limits";
import { ENVELOPE, MODERN, SERVER_INFO, toCallResult, type ImageBlock, type ToolResult } from "./mcp";
import { INSTRUCTIONS, type ToolDefinition } from "./tools";
import { RPC, RpcError } from "./rpc-lines";
import { Peer, unknownMethod, type Incoming } from "./peer";

// The server side of MCP, for the bridge and the provider. The SDK alone takes longer to load than a bridge may take
// to start, so the tests hold this to the SDK's client instead.

const LEGACY = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"] as const;
const UNSUPPORTED_VERSION = -32022;
const PROGRESS_EVERY_MS = 10_000;

const clientInfo = z.object({ name: z.string(), title: z.string().optional() }).catch({ name: "" });
const capabilities = z.object({ elicitation: z.looseObject({}).optional() }).catch({});
const metaOf = z.looseObject({}).catch({});
const callParams = z.object({
  name: z.string(),
  arguments: z.unknown().optional(),
  requestState: z.string().optional(),
  inputResponses: z.looseObject({}).optional(),
});

export interface Client {
  info: z.infer<typeof clientInfo>;
  protocol: string;
  hasForm: boolean;
}

export interface AgentCall {
  name: string;
  args: unknown;
  client: Client;
  meta: Record<string, unknown>;
  /** Sends a progress report with this `_meta`, if the client listens for any. */
  report(this: void, meta?: object): void;
  signal: AbortSignal;
  /** Modern protocol: the client repeats a call with its reply to the form that the call returned. */
  resumed?: { state: string; reply: unknown };
  /** Older protocols: shows the client's form and resolves with its reply. */
  elicit(this: void, form: object, signal: AbortSignal): Promise<unknown>;
}

/** Thrown to end a modern call with a form for the client to show. */
export class InputRequired extends Error {
  constructor(
    readonly form: object,
    readonly state: string,
  ) {
    super("input required");
  }
}

interface ToolService {
  list(): Promise<ToolDefinition[]>;
  call(call: AgentCall): Promise<ToolResult>;
  imagesOf?(result: ToolResult): Promise<ImageBlock[]>;
  maxBytes?: number;
}

/** Serves one agent, on whichever protocol it speaks, until it hangs up. */
export function serveAgent(input: Readable, output: Writable, tools: ToolService): Promise<void> {
  let initialized = clientFrom(LEGACY[0], undefined, undefined);
  const peer: Peer = new Peer(input, output, {
    maxBytes: tools.maxBytes ?? LIMITS.messageBytes,
    // MCP 2025-03-26 requires this of a server. Clients of the other revisions send no batches.
    acceptsBatches: true,
    onNotification: (method, params) => method === "notifications/cancelled" && peer.abandon(params.requestId),
    onRequest: async (request) => {
      const { method, params } = request;
      const meta = metaOf.parse(params._meta);
      const about = { capabilities: { tools: {} }, instructions: INSTRUCTIONS };
      if (method === "initialize") {
        const protocolVersion = LEGACY.find((version) => version === params.protocolVersion) ?? LEGACY[0];
        initialized = clientFrom(protocolVersion, params.clientInfo, params.capabilities);
        return { protocolVersion, serverInfo: SERVER_INFO, ...about };
      }
      const requested = meta[ENVELOPE.version];
      if (requested === undefined) return serve(request, initialized);
      if (requested !== MODERN) {
        throw new RpcError(UNSUPPORTED_VERSION, "Unsupported protocol version", { supported: [MODERN], requested });
      }
      const client = clientFrom(MODERN, meta[ENVELOPE.client], meta[ENVELOPE.capabilities]);
      return {
        resultType: "complete",
        ...(method === "server/discover" ? { supportedVersions: [MODERN], ...about } : await serve(request, client)),
        ...(method !== "tools/call" && { ttlMs: 0, cacheScope: "private" }),
        _meta: { "io.modelcontextprotocol/serverInfo": SERVER_INFO },
      };
    },
  });

  async function serve(request: Incoming, client: Client): Promise<object> {
    if (request.method === "ping") return {};
    if (request.method === "tools/list") return { tools: await tools.list() };
    if (request.method === "tools/call") return serveCall(request, client);
    throw unknownMethod(request.method);
  }

  async function serveCall({ params, signal }: Incoming, client: Client): Promise<object> {
    const call = callParams.safeParse(params).data;
    if (!call) throw new RpcError(RPC.invalidParams, "tools/call needs the name of a tool.");
    const meta = metaOf.parse(params._meta);
    const { progressToken } = meta;
    let progress = 0;
    const report = (_meta?: object) => {
      const update = { progressToken, progress: ++progress, message: "Waiting for the user", _meta };
      if (progressToken !== undefined) peer.notify("notifications/progress", update);
    };
    const reports = setInterval(report, PROGRESS_EVERY_MS);
    try {
      const { name, arguments: args, requestState: state, inputResponses } = call;
      const resumed = state === undefined ? undefined : { state, reply: inputResponses?.form };
      const elicit: AgentCall["elicit"] = (form, until) => peer.request("elicitation/create", form, until);
      const result = await tools.call({ name, args, client, meta, report, signal, resumed, elicit });
      return toCallResult(result, await tools.imagesOf?.(result));
    } catch (error) {
      if (!(error instanceof InputRequired)) throw error;
      const form = { method: "elicitation/create", params: { mode: "form", ...error.form } };
      return { resultType: "input_required", inputRequests: { form }, requestState: error.state };
    } finally {
      clearInterval(reports);
    }
  }

  return peer.closed;
}

function clientFrom(protocol: string, info: unknown, declared: unknown): Client {
  const { elicitation } = capabilities.parse(declared);
  // An empty `elicitation` means forms, as it did before there were modes.
  const hasForm = elicitation !== undefined && ("form" in elicitation || !("url" in elicitation));
  return { info: clientInfo.parse(info), protocol, hasForm };
}
