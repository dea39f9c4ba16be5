import { createPublicKey, randomBytes, verify } from "node:crypto";
import type { Socket } from "node:net";
import { messageOf } from "../../base/errors";
import { Unconfirmed } from "../../decisions/desk/desk";
import { LIMITS } from "../../decisions/limits";
import { Peer, unknownMethod } from "../../protocol/peer";
import { RPC, RpcError, type Params } from "../../protocol/rpc-lines";
import {
  act,
  LINK_VERSION,
  proof,
  signedText,
  terminal,
  UNCONFIRMED,
  type TerminalPlace,
} from "../../protocol/window-messages";
import type { Lodging, WorkspaceHost } from "../workspace-host";
import { DeskFeed } from "./desk-feed";

interface ServerParts {
  lodging: Lodging;
  /** The workspaces that this window hosts now. */
  hosts(): WorkspaceHost[];
  showTerminal(pids: number[]): Promise<TerminalPlace | undefined>;
}

/**
 * Serves another window. Until that has proved that it holds the private key of a registered member, it hears nothing
 * and can do nothing. Reading the registry and reaching this socket are not enough: one must be able to write there.
 */
export class LinkServer {
  readonly #peer: Peer;
  readonly #feeds = new Map<WorkspaceHost, DeskFeed>();
  readonly #challenge = randomBytes(16).toString("hex");
  #isProved = false;

  constructor(
    socket: Socket,
    private readonly parts: ServerParts,
  ) {
    // An image, in base64, is the largest that an intent holds.
    const maxBytes = LIMITS.imageBytes * 2;
    this.#peer = new Peer(socket, socket, { maxBytes, onRequest: ({ method, params }) => this.#serve(method, params) });
    void this.#peer.closed.then(() => this.end());
  }

  /** Sends what is still to be told, and serves no more. */
  end(): void {
    this.#isProved = false;
    this.review();
  }

  /** Starts and ends feeds, to match what this window hosts. */
  review(): void {
    const hosts = this.#isProved ? this.parts.hosts() : [];
    for (const [host, feed] of this.#feeds) {
      if (hosts.includes(host) && !feed.isOver) continue;
      feed.flush();
      feed.dispose();
      this.#feeds.delete(host);
      this.#peer.notify("dropped", { workspace: host.workspace });
    }
    for (const host of hosts.filter((each) => !this.#feeds.has(each))) {
      this.#feeds.set(host, new DeskFeed(host, (update) => this.#peer.notify("update", update)));
    }
  }

  async #serve(method: string, params: Params): Promise<object> {
    if (method === "greet") return { version: LINK_VERSION, challenge: this.#challenge };
    if (method === "prove") return this.#prove(params);
    if (!this.#isProved) throw refused();
    if (method === "act") return this.#act(params);
    if (method === "terminal") return { window: await this.parts.showTerminal(terminal.parse(params).pids) };
    throw unknownMethod(method);
  }

  #prove(params: Params): object {
    const { registry, member: self, pulse, log } = this.parts.lodging;
    const { member, signature } = proof.parse(params);
    const publicKey = registry.members.all().find(({ id }) => id === member)?.publicKey;
    const text = signedText(self, this.#challenge);
    if (!publicKey || !verify(null, text, createPublicKey(publicKey), Buffer.from(signature, "base64"))) {
      log("A link without proof was refused.");
      throw refused();
    }
    this.#isProved = true;
    // The new window may have come in place of this one's, which then must not hold on to anything.
    void pulse.confirm();
    this.review();
    return {};
  }

  async #act(params: Params): Promise<object> {
    const { workspace, intent } = act.parse(params);
    const [host, feed] = [...this.#feeds].find(([each]) => each.workspace === workspace) ?? [];
    if (!host || !feed) throw new Error("That project has just moved to another window. Try again.");
    try {
      await host.desk.act(intent);
      return {};
    } catch (error) {
      throw error instanceof Unconfirmed ? new RpcError(UNCONFIRMED, messageOf(error)) : error;
    } finally {
      // Before the reply, so that the other desk already shows the outcome.
      feed.flush();
    }
  }
}

function refused(): RpcError {
  return new RpcError(RPC.invalidRequest, "Only a registered editor window may do that.");
}
