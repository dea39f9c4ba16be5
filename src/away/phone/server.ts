import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Context, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { Hono } from "hono/tiny";
import * as z from "zod";
import type { Log } from "../../base/log";
import { CHALLENGE } from "../../protocol/phone-messages";
import { Connection, fromPhoneSchema, type ConnectionParts } from "./connection";
import { Guesses, HEADERS, isOwnRequest } from "./gate";
import { listenerFor, type Bindings } from "./node-listener";
import type { Device, Pairings } from "./pairings";

export interface ServerParts extends Pick<ConnectionParts, "desk" | "findPast"> {
  pairings: Pairings;
  /** The extension's folder, which has the page's bundles. */
  extensionPath: string;
  published(): URL | undefined;
  log: Log;
}

type Env = { Bindings: Bindings; Variables: { device: Device } };

/** A message has room for one image of the largest size, in base64. */
const MOST_BYTES = { pair: 1_024, message: 8 * 1024 * 1024 };
/** A phone that sleeps leaves its connections behind without a word. */
const CONNECTIONS_PER_DEVICE = 8;

const FILES = ["dist/phone.js", "dist/phone.css", "dist/webview.js", "dist/webview.css", "media/icon.png"];
const TYPES: Record<string, string> = {
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".png": "image/png",
  ".jpg": "image/jpeg",
};

// Every address is relative, so the page also works under a proxy's path.
const PAGE = `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1, interactive-widget=resizes-content">
<title>Ask User</title>
<link rel="icon" href="media/icon.png">
<link rel="stylesheet" href="dist/webview.css">
<link rel="stylesheet" href="dist/phone.css">
</head>
<body><script src="dist/phone.js"></script><script src="dist/webview.js"></script></body>
</html>`;

const pairSchema = z.object({ token: z.string(), name: z.string() });

/** Serves the page to paired browsers, on loopback alone. */
export class PhoneServer {
  readonly #connections = new Set<Connection>();
  readonly #guesses = new Guesses();
  readonly #http = createServer(listenerFor(this.#routes()));

  constructor(private readonly parts: ServerParts) {}

  async listen(port: number): Promise<void> {
    await once(this.#http.listen(port, "127.0.0.1"), "listening");
  }

  /** Hangs up on every other device. */
  async keepOnly(devices: Device[]): Promise<void> {
    const revoked = [...this.#connections].filter(({ device }) => !devices.some(({ id }) => id === device.id));
    for (const connection of revoked) connection.send({ type: "revoked" });
    await Promise.all(revoked.map((connection) => this.#drop(connection)));
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.#http.close(resolve));
    await Promise.all([...this.#connections].map((connection) => this.#drop(connection)));
    // Lets their last words leave.
    await nextTurn();
    this.#http.closeAllConnections();
    await closed;
  }

  #routes(): Hono<Env> {
    const paired: MiddlewareHandler<Env> = async (c, next) => {
      const [, credential] = /^Bearer (\S+)$/.exec(c.req.header("authorization") ?? "") ?? [];
      const device = credential === undefined ? undefined : this.parts.pairings.deviceWith(credential);
      if (!device) return c.body(null, this.#guesses.count(), { "www-authenticate": CHALLENGE });
      c.set("device", device);
      return next();
    };
    const app = new Hono<Env>();
    app.use(async (c, next) => {
      for (const [name, value] of Object.entries(HEADERS)) c.env.outgoing.setHeader(name, value);
      if (isOwnRequest(c.req.header("host"), c.req.header("origin"), this.parts.published())) return next();
      return c.text("Ask User does not know this address. Set askUser.away.publicUrl to it in the editor.", 403);
    });
    app.get("/", (c) => c.html(PAGE));
    for (const file of FILES) app.get(`/${file}`, (c) => sendFile(c, join(this.parts.extensionPath, file)));
    app.post("/pair", limitedTo(MOST_BYTES.pair), (c) => this.#pair(c));
    app.get("/events", paired, (c) => this.#connect(c));
    app.post("/messages/:connection", paired, limitedTo(MOST_BYTES.message), (c) => this.#receive(c));
    // An image element sends no credential. Its address is one, for as long as the form is open.
    app.get("/images/:name", (c) => {
      const [path] = [...this.#connections].flatMap(({ images }) => images.get(c.req.param("name")) ?? []);
      return path === undefined ? c.body(null, 404) : sendFile(c, path);
    });
    return app.onError((error, c) => {
      if (error instanceof SyntaxError || error instanceof z.ZodError) return c.body(null, 400);
      this.parts.log("A phone's request failed.", { error });
      return c.body(null, 500);
    });
  }

  async #pair(c: Context<Env>): Promise<Response> {
    const { token, name } = pairSchema.parse(await c.req.json());
    if (this.#guesses.areTooMany) return c.body(null, 429);
    const credential = await this.parts.pairings.redeem(token, name);
    return credential === undefined ? c.body(null, this.#guesses.count()) : c.json({ credential });
  }

  #connect(c: Context<Env>): Response {
    const { outgoing } = c.env;
    const { device } = c.var;
    const others = [...this.#connections].filter((each) => each.device.id === device.id);
    for (const stale of others.slice(0, 1 - CONNECTIONS_PER_DEVICE)) void this.#drop(stale);
    // Proxies pass this type on at once, and hold back others.
    outgoing.writeHead(200, { "content-type": "text/event-stream", "x-accel-buffering": "no" });
    const connection = new Connection({
      ...this.parts,
      device,
      write: (message) => outgoing.write(`data: ${JSON.stringify(message)}\n\n`),
      hangUp: () => outgoing.end(),
    });
    this.#connections.add(connection);
    outgoing.on("close", () => void this.#drop(connection));
    return c.body(null);
  }

  async #receive(c: Context<Env>): Promise<Response> {
    const message = fromPhoneSchema.parse(await c.req.json());
    const isIt = ({ id, device }: Connection) => id === c.req.param("connection") && device.id === c.var.device.id;
    const connection = [...this.#connections].find(isIt);
    if (!connection) return c.body(null, 410);
    await connection.receive(message);
    return c.body(null, 204);
  }

  #drop(connection: Connection): Promise<void> {
    this.#connections.delete(connection);
    return connection.close();
  }
}

function limitedTo(maxSize: number): MiddlewareHandler {
  return bodyLimit({ maxSize, onError: (c) => c.body(null, 413) });
}

async function sendFile(c: Context<Env>, path: string): Promise<Response> {
  const type = TYPES[extname(path)];
  // A file that cannot be read gets the same 404 as one that does not exist.
  const bytes = type && (await readFile(path).catch(() => undefined));
  return bytes ? c.body(new Uint8Array(bytes), 200, { "content-type": type }) : c.body(null, 404);
}
