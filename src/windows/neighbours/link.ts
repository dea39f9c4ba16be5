import { sign, type KeyObject } from "node:crypto";
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { Unconfirmed, type WorkspaceIntent } from "../../decisions/desk/desk";
import { ConnectionClosed, Peer } from "../../protocol/peer";
import { RpcError } from "../../protocol/rpc-lines";
import type { Member } from "../../protocol/window-entry";
import { dropped, greeting, LINK_VERSION, signedText, UNCONFIRMED, update } from "../../protocol/window-messages";
import { terminalReply, type TerminalPlace, type Update } from "../../protocol/window-messages";

interface LinkParts {
  self: { id: string; privateKey: KeyObject };
  onUpdate(update: Update): void;
  onDropped(workspace: string): void;
}

/** This window's connection to another. */
export class Link {
  /** Resolves with whether the two speak the same version. Rejects if the other cannot be reached. */
  readonly opened: Promise<boolean>;
  readonly closed: Promise<void>;
  readonly #socket: Socket;
  readonly #peer: Peer;

  constructor(other: Member, parts: LinkParts) {
    this.#socket = connect(other.socket);
    this.#peer = new Peer(this.#socket, this.#socket, {
      onNotification: (method, params) => {
        if (method === "update") parts.onUpdate(update.parse(params));
        if (method === "dropped") parts.onDropped(dropped.parse(params).workspace);
      },
    });
    this.closed = this.#peer.closed;
    this.opened = once(this.#socket, "connect").then(async () => {
      const { version, challenge } = greeting.parse(await this.#peer.request("greet"));
      if (version !== LINK_VERSION) return false;
      const signature = sign(null, signedText(other.id, challenge), parts.self.privateKey).toString("base64");
      await this.#peer.request("prove", { member: parts.self.id, signature });
      return true;
    });
  }

  async act(workspace: string, intent: WorkspaceIntent): Promise<void> {
    try {
      await this.#peer.request("act", { workspace, intent });
    } catch (error) {
      if (error instanceof RpcError && error.code === UNCONFIRMED) throw new Unconfirmed(error.message);
      throw error instanceof ConnectionClosed ? new Unconfirmed() : error;
    }
  }

  /** Resolves with the window, if one of its terminals runs one of these processes. */
  async showTerminal(pids: number[]): Promise<TerminalPlace | undefined> {
    return terminalReply.parse(await this.#peer.request("terminal", { pids }).catch(() => ({}))).window;
  }

  close(): void {
    this.#socket.destroy();
  }
}
