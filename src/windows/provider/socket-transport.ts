import type { Socket } from "node:net";
import { parseJSONRPCMessage, type JSONRPCMessage, type Transport } from "@modelcontextprotocol/server";
import { LIMITS } from "../../decisions/limits";
import { errorReply, readMessages, RPC, RpcError, toLine, type Id } from "../../protocol/rpc-lines";

/** Room for what a bridge adds to a message that was within the limit when it got it. */
const FORWARDING_BYTES = 16_384;

/** The SDK's own transport skips a bad line in silence and hangs up on a long one. This one answers both. */
export class SocketTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;

  constructor(private readonly socket: Socket) {}

  async start(): Promise<void> {
    if (this.socket.destroyed) return this.onclose?.();
    const refuse = (id: Id | null, error: RpcError) => this.socket.write(toLine(errorReply(id, error)));
    this.socket.on("close", () => this.onclose?.());
    readMessages(this.socket, {
      maxBytes: LIMITS.messageBytes + FORWARDING_BYTES,
      onRefused: refuse,
      onMessage: (message) => {
        try {
          this.onmessage?.(parseJSONRPCMessage(message));
        } catch {
          refuse(message.id ?? null, new RpcError(RPC.invalidRequest, "That is not an MCP message."));
        }
      },
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.socket.write(toLine(message));
  }

  async close(): Promise<void> {
    this.socket.destroy();
  }
}
