import { readdirSync, readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { uptime } from "node:os";
import { join } from "node:path";
import { hasCode } from "../base/errors";
import { makePrivateFolder, replaceFile } from "../base/files";
import { fateOf } from "../base/processes";
import { decode, encode } from "../base/versioned";
import { closedFor, ENTRY_VERSION, entrySchema, MEMBER_VERSION, memberSchema } from "../protocol/window-entry";
import type { Member, WindowEntry } from "../protocol/window-entry";
import { removeSocket } from "./socket";

export type { WindowEntry };

const KEEP_CLOSED_MS = 120_000;

/** One kind of record in the registry's folder, a file each. Reads are synchronous: the files are few and tiny. */
class Shelf<Entry extends { id: string }> {
  constructor(
    private readonly path: string,
    private readonly suffix: string,
    private readonly version: number,
    private readonly schema: { parse(record: unknown): Entry },
  ) {}

  /** An I/O error is thrown, because it must not pass for "no window is open". */
  all(): Entry[] {
    return (ifPresent(() => readdirSync(this.path)) ?? [])
      .filter((file) => file.endsWith(this.suffix))
      .map((file) => decode(this.version, this.schema, this.#textOf(join(this.path, file))))
      .filter((entry): entry is Entry => typeof entry !== "string");
  }

  /** Writes only what differs, so it also mends a record that was deleted or changed. */
  async put(entry: Entry): Promise<void> {
    const text = encode(this.version, entry);
    if (text === this.#textOf(this.#file(entry.id))) return;
    await makePrivateFolder(this.path);
    await replaceFile(this.#file(entry.id), text, { durable: false });
  }

  remove(id: string): Promise<void> {
    return rm(this.#file(id), { force: true });
  }

  #textOf(file: string): string {
    return ifPresent(() => readFileSync(file, "utf8")) ?? "";
  }

  #file(id: string): string {
    return join(this.path, id + this.suffix);
  }
}

/** The windows that are open, and the workspaces that they host. */
export class Registry {
  readonly path: string;
  readonly entries: Shelf<WindowEntry>;
  readonly members: Shelf<Member>;

  constructor(home: string) {
    this.path = join(home, "windows");
    this.entries = new Shelf(this.path, ".json", ENTRY_VERSION, entrySchema);
    this.members = new Shelf(this.path, ".member", MEMBER_VERSION, memberSchema);
  }

  /** The host of each workspace, or its last one if that closed a moment ago. Dead entries are cleaned up. */
  async windows(): Promise<WindowEntry[]> {
    const checked = await Promise.all(this.entries.all().map((entry) => this.#checked(entry)));
    const rank = ({ closedAt, isCaretaker }: WindowEntry) => (closedAt === undefined ? (isCaretaker ? 1 : 2) : 0);
    const ranked = checked
      .flatMap((entry) => entry ?? [])
      .sort((a, b) => rank(a) - rank(b) || a.claimedAt - b.claimedAt);
    return [...new Map(ranked.map((entry) => [entry.workspace, entry])).values()];
  }

  async openWindows(): Promise<WindowEntry[]> {
    return (await this.windows()).filter((entry) => entry.closedAt === undefined);
  }

  /** The present time, or just after the latest that any entry has, if the clock has been set back. */
  nextTime(field: "claimedAt" | "focusedAt"): number {
    return Math.max(Date.now(), ...this.entries.all().map((entry) => entry[field] + 1));
  }

  /** For a window whose socket refuses connections. If it is alive after all, this makes it mend itself. */
  markClosed(entry: WindowEntry): Promise<void> {
    return this.entries.put({ ...entry, closedAt: Date.now() });
  }

  async #checked(entry: WindowEntry): Promise<WindowEntry | undefined> {
    const isGone = fateOf(entry) === "gone";
    if (entry.closedAt === undefined && !isGone) return entry;
    const isFromBeforeBoot = entry.claimedAt < Date.now() - uptime() * 1000;
    const closed = { ...entry, closedAt: entry.closedAt ?? (isFromBeforeBoot ? 0 : Date.now()) };
    const isOld = closedFor(closed) > KEEP_CLOSED_MS;
    const tidy = async () => {
      if (isOld && isGone) await removeSocket(entry.socket);
      await (isOld ? this.entries.remove(entry.id) : this.entries.put(closed));
    };
    // A bridge in a sandbox may not write here. Whoever can will tidy up.
    if (isOld || entry.closedAt === undefined) await tidy().catch(() => {});
    return isOld ? undefined : closed;
  }
}

function ifPresent<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR", "EISDIR", "EACCES")) return undefined;
    throw error;
  }
}
