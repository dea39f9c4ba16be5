import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";

export interface Bindings {
  /** For a route that writes its response itself. */
  outgoing: ServerResponse;
}

interface App {
  fetch(request: Request, env: Bindings): Response | Promise<Response>;
}

/**
 * Joins Node's server to an app that speaks `fetch`. Hono's own adapter works in full only if it may replace the
 * global `Request` and `Response`, which we share with every other extension.
 */
export function listenerFor(app: App): RequestListener {
  const respond = async (incoming: IncomingMessage, outgoing: ServerResponse) => {
    // Node takes a stream of its own as the body, which the browser's types do not know.
    const content: object = incoming.method === "POST" ? { body: incoming, duplex: "half" } : {};
    const request = new Request(`http://localhost${incoming.url}`, {
      method: incoming.method,
      headers: Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)]),
      ...content,
    });
    const response = await app.fetch(request, { outgoing });
    const body = Buffer.from(await response.arrayBuffer());
    if (outgoing.headersSent) return;
    // The rest of a refused body is never read.
    if (!incoming.complete) outgoing.setHeader("connection", "close");
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(body);
  };
  // The app turns its own errors into responses. What is left is a malformed request or a broken connection.
  return (incoming, outgoing) => {
    // No browser sends a request before it has the last one's response. Serving such a client would queue responses.
    if (outgoing.socket === null) incoming.socket.destroy();
    else respond(incoming, outgoing).catch(() => outgoing.destroy());
  };
}
