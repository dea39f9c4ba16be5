import { generateKeyPairSync } from "node:crypto";
import type { Socket } from "node:net";
import { fateOf, thisProcessRef } from "../../base/processes";
import type { MergedDesk } from "../../decisions/desk/merged-desk";
import { RELOAD_MS, type Member, type WindowEntry } from "../../protocol/window-entry";
import { PrivateSocket, removeSocket } from "../socket";
import type { Lodging, WorkspaceHost } from "../workspace-host";
import { Caretaker } from "./caretaker";
import type { LinkServer } from "./link-server";
import type { Links, Obstacle } from "./links";
import type { TerminalPlace } from "../../protocol/window-messages";

export interface NeighbourParts {
  lodging: Lodging;
  own: WorkspaceHost;
  desk: MergedDesk;
  storagePath: string;
  reloadMs?: number;
  isFocused(): boolean;
  /** Reveals the terminal that runs one of these processes, and resolves with whether there is one. */
  showTerminal(pids: number[]): Promise<boolean>;
}

/** A window whose decisions can be answered only there. */
export interface Unreachable {
  entry: WindowEntry;
  obstacle: Obstacle;
}

/** A window's dealings with the others: its membership, its links, and the closed workspaces in its care. */
export class Neighbourhood {
  /** Those of the other workspaces that have a host. */
  entries: WindowEntry[] = [];
  unreachable: Unreachable[] = [];
  /** All windows that are open, this one too. */
  members: Member[] = [];
  /** Of the windows on one storage, the oldest does what only one of them must do. */
  isSteward = false;

  readonly #keys = generateKeyPairSync("ed25519");
  readonly #publicKey = this.#keys.publicKey.export({ type: "spki", format: "pem" }).toString();
  readonly #socket: PrivateSocket;
  readonly #servers = new Map<Socket, LinkServer | undefined>();
  readonly #caretaker: Caretaker;
  #startedAt: number | undefined;
  #links: Links | undefined;

  constructor(private readonly parts: NeighbourParts) {
    const { lodging, own, reloadMs = RELOAD_MS } = parts;
    this.#socket = new PrivateSocket(lodging.home, lodging.member, (socket) => void this.#serve(socket));
    const beforeHandingOver = async (host: WorkspaceHost) =>
      (this.#links ??= await this.#loadLinks()).keepListed(host.workspace, host.desk.items());
    this.#caretaker = new Caretaker({ ...parts, ownPath: own.path, reloadMs, beforeHandingOver });
  }

  socketFolders(): (string | undefined)[] {
    return [this.#socket, ...this.#caretaker.hosts().map(({ socket }) => socket)].map(({ folder }) => folder);
  }

  async review(): Promise<void> {
    const { lodging, storagePath } = this.parts;
    const { registry, member: id } = lodging;
    const others = await this.#otherMembers();
    this.#startedAt ??= Math.max(Date.now(), ...others.map(({ startedAt }) => startedAt + 1));
    const self: Member = {
      id,
      storagePath,
      ...thisProcessRef(),
      socket: await this.#socket.listen(),
      publicKey: this.#publicKey,
      startedAt: this.#startedAt,
      isFocused: this.parts.isFocused(),
    };
    await registry.members.put(self);

    if (others.length > 0) this.#links ??= await this.#loadLinks();
    this.#links?.review(others);
    const obstacleTo = (member: string | undefined) => (member ? this.#links?.obstacleTo(member) : "another version");
    this.members = [self, ...others.filter((other) => obstacleTo(other.id) !== "out of reach")];
    const [steward] = this.members
      .filter((member) => member.storagePath === storagePath)
      .sort((a, b) => a.startedAt - b.startedAt || a.id.localeCompare(b.id));
    this.isSteward = steward === self;
    this.entries = (await registry.openWindows()).filter((entry) => entry.id !== this.parts.own.id);
    this.unreachable = this.entries.flatMap((entry) => {
      const obstacle = obstacleTo(entry.member);
      return obstacle ? { entry, obstacle } : [];
    });
    try {
      await this.#caretaker.review(this.isSteward);
    } finally {
      this.#links?.review(others);
      for (const server of this.#servers.values()) server?.review();
    }
  }

  /** Resolves with the other window that has the terminal, if any has. */
  async showTerminalElsewhere(pids: number[]): Promise<TerminalPlace | undefined> {
    return this.#links?.showTerminal(pids);
  }

  /** For a window that closes or has fallen silent. A review joins again. */
  async leave(): Promise<void> {
    const { registry, member } = this.parts.lodging;
    this.isSteward = false;
    this.#startedAt = undefined;
    await this.#caretaker.leave();
    await registry.members.remove(member);
    this.#links?.close();
    for (const [socket, server] of this.#servers) {
      server?.end();
      socket.end();
    }
    await this.#socket.close();
  }

  #hosts(): WorkspaceHost[] {
    return [this.parts.own, ...this.#caretaker.hosts()].filter(({ isLoaded }) => isLoaded);
  }

  async #otherMembers(): Promise<Member[]> {
    const { registry, member: self } = this.parts.lodging;
    const others = registry.members.all().filter(({ id }) => id !== self);
    const gone = others.filter((other) => fateOf(other) === "gone");
    for (const { id, socket } of gone) await Promise.all([registry.members.remove(id), removeSocket(socket)]);
    return others.filter((other) => !gone.includes(other));
  }

  async #loadLinks(): Promise<Links> {
    const { lodging, desk, own, reloadMs = RELOAD_MS } = this.parts;
    return new (await import("./links")).Links({
      lodging,
      desk,
      privateKey: this.#keys.privateKey,
      ownWorkspace: own.workspace,
      lingerMs: reloadMs + 10_000,
      hurry: (workspace) => this.#caretaker.hurry(workspace),
      isHostedHere: (workspace) => this.#hosts().some((host) => host.workspace === workspace),
    });
  }

  async #serve(socket: Socket): Promise<void> {
    this.#servers.set(socket, undefined);
    socket.on("close", () => this.#servers.delete(socket));
    const loaded = await import("./link-server").catch(() => undefined);
    if (!loaded || socket.destroyed) return void socket.destroy();
    const { lodging, own } = this.parts;
    const showTerminal = async (pids: number[]) => ((await this.parts.showTerminal(pids)) ? own.project : undefined);
    this.#servers.set(socket, new loaded.LinkServer(socket, { lodging, showTerminal, hosts: () => this.#hosts() }));
  }
}
