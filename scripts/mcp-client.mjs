import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { cli } from "./paths.mjs";

export const PROTOCOLS = ["2025-06-18", "2025-11-25", "2026-07-28"];

/** A real MCP SDK client on the built bridge. With `form`, it has a form of its own that replies as that does. */
export async function connectAgent({ home, cwd, name = "Test Agent", protocol = PROTOCOLS[1], flags = [], env, form }) {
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
    command: process.execPath,
    args: [cli, "mcp", ...flags],
    cwd,
    env: { ASK_USER_HOME: home, ...env },
  });
  await client.connect(transport);

  const callTool = (tool, args = {}, { _meta, ...options } = {}) =>
    client.callTool({ name: tool, arguments: args, _meta }, { timeout: 600_000, ...options });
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
    ask: (args, options) => call("ask_user", args, options),
    close: () => client.close(),
  };
}
