import { once } from "node:events";
import { realpath } from "node:fs/promises";
import { connect } from "node:net";
import { PassThrough, Writable } from "node:stream";
import { WebSocket } from "ws";
import * as z from "zod";
import { unlessAborted } from "../../../base/time-limit";
import { SERVER_INFO } from "../../../protocol/mcp";
import { Peer, type PeerHandlers } from "../../../protocol/peer";

const REPLY_LIMIT_MS = 30_000;
/** While we are subscribed to a thread, these would come for every few characters that it writes. */
const UNWANTED = [
  "item/agentMessage/delta",
  "item/commandExecution/outputDelta",
  "item/plan/delta",
  "item/reasoning/summaryTextDelta",
  "item/reasoning/textDelta",
  "turn/diff/updated",
];

/** A connection to Codex's shared daemon, which speaks the protocol of `codex app-server` over a WebSocket. */
export class DaemonConnection {
  readonly peer: Peer;

  static async open(path: string, handlers: PeerHandlers): Promise<DaemonConnection> {
    // The path is a link, and may itself be too long for a socket's address.
    const address = await realpath(path);
    // The editor sends every request through its proxy settings, but for one to a socket. A URL cannot spell every path.
    const socket = new WebSocket("ws+unix:///daemon:/", {
      createConnection: () => connect(address),
      handshakeTimeout: REPLY_LIMIT_MS,
      perMessageDeflate: false,
    });
    await once(socket, "open");
    return new DaemonConnection(socket, handlers);
  }

  private constructor(
    private readonly socket: WebSocket,
    handlers: PeerHandlers,
  ) {
    // A peer reads and writes lines, and here each line is one message.
    const input = new PassThrough();
    const output = new Writable({ decodeStrings: false, write: (line: string, _, done) => socket.send(line, done) });
    socket.on("message", (message: Buffer) => input.write(`${message.toString()}\n`));
    socket.on("error", () => socket.terminate()).on("close", () => input.end());
    this.peer = new Peer(input, output, handlers);
  }

  /** Resolves with the daemon's pid. */
  async initialize(): Promise<number> {
    const capabilities = { experimentalApi: true, optOutNotificationMethods: UNWANTED };
    await this.request("initialize", { clientInfo: SERVER_INFO, capabilities });
    this.peer.notify("initialized");
    const schema = z.object({ process: z.object({ id: z.int().positive() }) });
    return schema.parse(await this.request("server/diagnostics", {})).process.id;
  }

  request(method: string, params: object): Promise<unknown> {
    return unlessAborted(AbortSignal.timeout(REPLY_LIMIT_MS), this.peer.request(method, params));
  }

  close(): void {
    this.socket.terminate();
  }
}
