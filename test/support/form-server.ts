// An MCP server for Codex to use: `survey` asks through a form, and `risky` needs Codex's approval to run.
import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";

const server = new McpServer({ name: "forms", version: "1" });
const reply = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
const properties = {
  colour: { type: "string", enum: ["red", "blue"] },
  count: { type: "integer", minimum: 1 },
  urgent: { type: "boolean" },
};

server.registerTool("survey", { annotations: { readOnlyHint: true } }, async ({ mcpReq }) =>
  reply(
    await mcpReq.elicitInput({
      message: "A survey",
      requestedSchema: { type: "object", properties, required: ["colour", "count"] },
    }),
  ),
);
server.registerTool("risky", {}, async () => reply("the risky tool ran"));
await server.connect(new StdioServerTransport());
