import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { cli } from "./paths.mjs";

export const PROTOCOLS = ["2025-06-18", "2025-11-25", "2026-07-28"];

/** A real MCP SDK client on the built bridge. With `form`, it has a form of its own that replies as that does. */
export async function connectAgent(options) {
  const { home, cwd, name = "Test Agent", protocol = PROTOCOLS[1], flags = [], env, form } = options;
  const { bridge = [process.execPath, cli] } = options;
  const era =
    protocol === PROTOCOLS[2]
      ? { versionNegotiation: { mode: { pin: protocol } } }
      : { supportedProtocolVersions: [protocol] };
  const client = new Client(
    { name, version: "1" },
    { ...era, capabilities: form ? { elicitation: { form: {} } } : {} },
  );
  if (form)
    client.setRequestHandler("elicitation/create", ({ params }, context) => form(params, context.mcpReq.signal));
  const transport = new StdioClientTransport({
    command: bridge[0],
    args: [...bridge.slice(1), "mcp", ...flags],
    cwd,
    env: { ASK_USER_HOME: home, ...env },
  });
  await client.connect(transport);

  const callTool = (tool, args = {}, { _meta, ...more } = {}) =>
    client.callTool({ name: tool, arguments: args, _meta }, { timeout: 600_000, ...more });
  const call = (...args) => {
    const result = callTool(...args).then(({ structuredContent }) => structuredContent);
    // A test may leave a call waiting when it closes its agent.
    result.catch(() => {});
    return result;
  };
  return {
    client,
    callTool,
    call,
    pid: transport.pid,
    ask: (args, more) => call("ask_user", args, more),
    close: () => client.close(),
  };
}
