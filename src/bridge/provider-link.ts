import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import * as z from "zod";
import { ENVELOPE, FORWARDED, MODERN, SERVER_INFO, type ToolCall, type ToolResult } from "../protocol/mcp";
import { Peer } from "../protocol/peer";
import { isDecisionTool } from "../protocol/decision-calls";

const toolResult = z.looseObject({ ok: z.boolean() });
const callResult = z.object({ structuredContent: toolResult });
const acceptance = z.object({ progressToken: z.string(), _meta: z.object({ [FORWARDED]: toolResult }) });

/** A bridge's connection to one window's provider. */
export class ProviderLink {
  readonly #calls = new Map<string, ToolCall>();
  readonly #peer: Peer;
  readonly close: () => void;
  readonly connected: Promise<unknown>;

  constructor(socketPath: string, onClosed: () => void) {
    const socket = connect(socketPath);
    this.close = () => socket.destroy();
    this.connected = once(socket, "connect");
    this.#peer = new Peer(socket, socket, {
      onNotification: (_, params) => {
        const accepted = acceptance.safeParse(params).data;
        if (accepted) this.#calls.get(accepted.progressToken)?.accepted(accepted._meta[FORWARDED]);
      },
    });
    void this.#peer.closed.then(onClosed);
  }

  async call(call: ToolCall): Promise<ToolResult> {
    const { id, firstSentAt, name, args, caller, waitSeconds, signal } = call;
    // Not the call's id, which all calls that go on as one that was cut off share.
    const progressToken = randomUUID();
    const _meta = {
      [ENVELOPE.version]: MODERN,
      [ENVELOPE.client]: SERVER_INFO,
      [ENVELOPE.capabilities]: {},
      [FORWARDED]: { id, firstSentAt, caller, waitSeconds, codex: !isDecisionTool(name) },
      progressToken,
    };
    this.#calls.set(progressToken, call);
    try {
      const result = await this.#peer.request("tools/call", { name, arguments: args ?? {}, _meta }, signal);
      return callResult.parse(result).structuredContent;
    } finally {
      this.#calls.delete(progressToken);
    }
  }
}
