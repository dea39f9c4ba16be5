// An MCP server whose one tool asks the person through its client's form, and returns the reply.
import { createInterface } from "node:readline";

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const tool = { name: "order", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } };
const requestedSchema = { type: "object", properties: { size: { type: "string" } } };
const results = {
  initialize: {
    protocolVersion: "2025-06-18",
    capabilities: { tools: {} },
    serverInfo: { name: "shop", version: "1" },
  },
  "tools/list": { tools: [tool] },
};

let call;
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, result } = JSON.parse(line);
  if (method === "tools/call") {
    call = id;
    send({ id: "form", method: "elicitation/create", params: { message: "Which size?", requestedSchema } });
  } else if (id === "form") send({ id: call, result: { content: [{ type: "text", text: JSON.stringify(result) }] } });
  else if (method in results) send({ id, result: results[method] });
  else if (id !== undefined) send({ id, error: { code: -32601, message: "No such method." } });
}
