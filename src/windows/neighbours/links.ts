import type { KeyObject } from "node:crypto";
import type { Subscription } from "../../base/emitter";
import { hasCode } from "../../base/errors";
import { fateOf } from "../../base/processes";
import type { MergedDesk } from "../../decisions/desk/merged-desk";
import type { Member } from "../../protocol/window-entry";
import type { TerminalPlace, Update } from "../../protocol/window-messages";
import type { Lodging } from "../workspace-host";
import { Link } from "./link";
import { RemoteDesk } from "./remote-desk";
import type { Item } from "../../decisions/desk/desk";

interface LinksParts {
  lodging: Lodging;
  desk: MergedDesk;
  privateKey: KeyObject;
  ownWorkspace: string;
  isHostedHere(workspace: string): boolean;
  hurry(workspace: string): void;
  /** How long a workspace's decisions stay listed with no host. */
  lingerMs: number;
}

interface Copy {
  desk: RemoteDesk;
  added: Subscription;
  expiry?: NodeJS.Timeout;
}

export type Obstacle = "another version" | "out of reach";

const RELINK_MS = 500;

/** This window's links to the others, and the copies of their desks. */
export class Links {
  readonly #links = new Map<string, Link>();
  readonly #obstacles = new Map<string, Obstacle>();
  readonly #copies = new Map<string, Copy>();

  constructor(private readonly parts: LinksParts) {}

  obstacleTo(member: string): Obstacle | undefined {
    return this.#obstacles.get(member);
  }

  review(others: Member[]): void {
    const isListed = (id: string) => others.some((other) => other.id === id);
    for (const id of this.#obstacles.keys()) if (!isListed(id)) this.#obstacles.delete(id);
    for (const other of others) if (!this.#links.has(other.id) && !this.#obstacles.has(other.id)) this.#link(other);
    // A copy that is still fed may be of a window that is taking the workspace from this one.
    for (const [workspace, { desk }] of this.#copies) {
      if (!desk.link && this.parts.isHostedHere(workspace)) this.#retire(workspace);
    }
  }

  /** For a workspace that is leaving this window, so that its form stays up until its new host is linked. */
  keepListed(workspace: string, items: Item[]): void {
    const copy = this.#copyOf(workspace);
    if (copy.desk.link) return;
    copy.desk.standIn(items);
    this.#letLinger(workspace, copy);
  }

  async showTerminal(pids: number[]): Promise<TerminalPlace | undefined> {
    const found = await Promise.all(Array.from(this.#links.values(), (link) => link.showTerminal(pids)));
    return found.find((window) => window !== undefined);
  }

  close(): void {
    for (const link of this.#links.values()) link.close();
    for (const workspace of this.#copies.keys()) this.#retire(workspace);
  }

  #link(other: Member): void {
    const { lodging, privateKey } = this.parts;
    const link: Link = new Link(other, {
      self: { id: lodging.member, privateKey },
      onUpdate: (update) => this.#apply(link, update),
      onDropped: (workspace) => this.#detach(link, workspace),
    });
    this.#links.set(other.id, link);
    const block = (obstacle: Obstacle) => void this.#obstacles.set(other.id, obstacle);
    const ended = link.opened.then(
      (isSameVersion) => (isSameVersion ? link.closed : block("another version")),
      async (error: unknown) => {
        if (fateOf(other) === "unknown") block("out of reach");
        else if (hasCode(error, "ECONNREFUSED", "ENOENT")) await this.#writeOff(other).catch(() => {});
        else await new Promise((resolve) => setTimeout(resolve, RELINK_MS).unref());
      },
    );
    void ended.then(() => {
      link.close();
      this.#links.delete(other.id);
      for (const workspace of this.#copies.keys()) this.#detach(link, workspace);
      lodging.review();
    });
  }

  /** Its process may linger, or its id be in use again. If the window is alive after all, this makes it mend itself. */
  async #writeOff({ id }: Member): Promise<void> {
    const { registry } = this.parts.lodging;
    await registry.members.remove(id);
    const hosted = registry.entries.all().filter(({ member, closedAt }) => member === id && closedAt === undefined);
    for (const entry of hosted) await registry.markClosed(entry);
  }

  #apply(link: Link, update: Update): void {
    const { workspace } = update.project;
    const copy = update.isFirst ? this.#copyOf(workspace) : this.#copies.get(workspace);
    if (update.isFirst) clearTimeout(copy?.expiry);
    copy?.desk.apply(link, update);
  }

  #copyOf(workspace: string): Copy {
    const known = this.#copies.get(workspace);
    if (known) return known;
    const desk = new RemoteDesk(workspace, workspace === this.parts.ownWorkspace, () => this.parts.hurry(workspace));
    const copy = { desk, added: this.parts.desk.add(desk, "last") };
    this.#copies.set(workspace, copy);
    return copy;
  }

  #detach(link: Link, workspace: string): void {
    const copy = this.#copies.get(workspace);
    if (copy?.desk.link !== link) return;
    copy.desk.detach();
    this.#letLinger(workspace, copy);
    this.parts.lodging.review();
  }

  #letLinger(workspace: string, copy: Copy): void {
    clearTimeout(copy.expiry);
    copy.expiry = setTimeout(() => this.#retire(workspace), this.parts.lingerMs).unref();
  }

  #retire(workspace: string): void {
    const copy = this.#copies.get(workspace);
    this.#copies.delete(workspace);
    clearTimeout(copy?.expiry);
    copy?.added.dispose();
    copy?.desk.retire(this.parts.desk);
  }
}
