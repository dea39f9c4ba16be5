import { readdirSync, readFileSync, watch } from "node:fs";
import { rm } from "node:fs/promises";
import { uptime } from "node:os";
import { join } from "node:path";
import type { Subscription } from "../base/emitter";
import { makePrivateFolder, replaceFile } from "../base/files";
import { encode } from "../base/versioned";
import { isRunning } from "../base/processes";
import { removeSocket } from "./socket";

/** What a window tells bridges and other windows. It holds no question and no answer. */
export interface WindowEntry {
  id: string;
  workspace: string;
  name: string;
  /** Real paths. */
  folders: string[];
  /** The folder or workspace file, for opening it from another window. */
  uri?: string;
  pid: number;
  socket: string;
  claimedAt: number;
  focusedAt: number;
  /** Set when the window closed or stopped responding, or when its process was first found dead. */
  closedAt?: number;
  open: number;
  /** The newest pending decision. */
  latest?: { askedAt: number; agent: string };
}

const KEEP_CLOSED_MS = 120_000;

/** The windows that own a workspace, one file each. */
export class Registry {
  readonly #path: string;

  constructor(home: string) {
    this.#path = join(home, "windows");
  }

  async write(entry: WindowEntry): Promise<void> {
    await makePrivateFolder(this.#path);
    await replaceFile(this.#file(entry.id), encode(1, entry), { durable: false });
  }

  remove(id: string): Promise<void> {
    return rm(this.#file(id), { force: true });
  }

  /** The owner of each workspace, or its last one if that closed a moment ago. Dead entries are cleaned up. */
  async windows(): Promise<WindowEntry[]> {
    const byWorkspace = new Map<string, WindowEntry>();
    for (const entry of this.#read().sort((a, b) => a.claimedAt - b.claimedAt)) {
      const current = await this.#checked(entry).catch(() => undefined);
      if (current) byWorkspace.set(current.workspace, current);
    }
    return [...byWorkspace.values()];
  }

  async openWindows(): Promise<WindowEntry[]> {
    return (await this.windows()).filter((entry) => entry.closedAt === undefined);
  }

  /** For a window whose socket refuses connections, although some process has its pid. */
  markClosed(entry: WindowEntry): Promise<void> {
    return this.write({ ...entry, closedAt: Date.now() });
  }

  /** Calls back when any window but `ownId` changes its entry. */
  async watch(ownId: string, listener: () => void): Promise<Subscription> {
    await makePrivateFolder(this.#path);
    const watcher = watch(this.#path, { persistent: false }, (_, file) => {
      if (!file || (file.endsWith(".json") && !file.startsWith(ownId))) listener();
    });
    watcher.on("error", () => watcher.close());
    return { dispose: () => watcher.close() };
  }

  async #checked(entry: WindowEntry): Promise<WindowEntry | undefined> {
    const now = Date.now();
    const isAlive = isRunning(entry.pid);
    if (entry.closedAt === undefined && isAlive) return entry;
    const closedAt = entry.closedAt ?? (entry.claimedAt < now - uptime() * 1000 ? 0 : now);
    if (now - closedAt > KEEP_CLOSED_MS) {
      if (!isAlive) await removeSocket(entry.socket);
      await this.remove(entry.id);
      return undefined;
    }
    if (entry.closedAt === undefined) await this.markClosed(entry);
    return { ...entry, closedAt };
  }

  // Synchronous because it is a handful of tiny files, on the path of every question.
  #read(): WindowEntry[] {
    const files = attempt(() => readdirSync(this.#path)) ?? [];
    return files
      .filter((file) => file.endsWith(".json"))
      .map((file) => attempt((): unknown => JSON.parse(readFileSync(join(this.#path, file), "utf8"))))
      .filter(isEntry);
  }

  #file(id: string): string {
    return join(this.#path, `${id}.json`);
  }
}

function attempt<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

// Checked by hand because loading zod would take most of the time that activation is allowed.
function isEntry(value: unknown): value is WindowEntry {
  const entry: Record<string, unknown> = Object(value);
  return (
    entry.format === 1 &&
    [entry.id, entry.workspace, entry.name, entry.socket].every((field) => typeof field === "string") &&
    [entry.pid, entry.claimedAt, entry.focusedAt, entry.open].every((field) => typeof field === "number") &&
    Array.isArray(entry.folders) &&
    entry.folders.every((folder) => typeof folder === "string")
  );
}
