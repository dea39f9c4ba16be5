import { once } from "node:events";
import { existsSync } from "node:fs";
import { chmod, mkdtemp, rm, rmdir } from "node:fs/promises";
import { createServer, type Server, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { makePrivateFolder } from "../base/files";

// macOS allows 104 bytes, Linux 108; a longer path is cut off without an error.
const MAX_PATH_BYTES = 100;
const SPARE_PREFIX = "ask-user-socket-";

/** A socket to which only this OS user can connect. */
export class PrivateSocket {
  #listening: { server: Server; path: string } | undefined;

  constructor(
    private readonly home: string,
    private readonly id: string,
    private readonly onConnection: (socket: Socket) => void,
  ) {}

  /** The folder that holds it. A named pipe has none. */
  get folder(): string | undefined {
    return this.#listening && process.platform !== "win32" ? dirname(this.#listening.path) : undefined;
  }

  /** Resolves with its path. It listens anew if the file has been deleted, and open connections go on. */
  async listen(): Promise<string> {
    const before = this.#listening?.path;
    if (before !== undefined && (process.platform === "win32" || existsSync(before))) return before;
    await this.close();
    const { home, id } = this;
    const path = process.platform === "win32" ? `\\\\.\\pipe\\ask-user-${id}` : await socketPath(home, id);
    const server = createServer((socket) => this.onConnection(socket.on("error", () => socket.destroy())));
    await once(server.listen(path), "listening");
    // Running out of file handles fails one connection, which its bridge tries again.
    server.on("error", () => {});
    this.#listening = { server, path };
    return path;
  }

  async close(): Promise<void> {
    const listening = this.#listening;
    this.#listening = undefined;
    listening?.server.close();
    if (listening) await removeSocket(listening.path);
  }
}

async function socketPath(home: string, id: string): Promise<string> {
  const name = `${id}.sock`;
  const fits = (folder: string) => Buffer.byteLength(join(folder, name)) <= MAX_PATH_BYTES;
  const folder = join(home, "sockets");
  if (!fits(folder)) {
    const parent = fits(join(tmpdir(), `${SPARE_PREFIX}XXXXXX`)) ? tmpdir() : "/tmp";
    return join(await mkdtemp(join(parent, SPARE_PREFIX)), name);
  }
  await makePrivateFolder(folder);
  await chmod(folder, 0o700);
  return join(folder, name);
}

export async function removeSocket(path: string): Promise<void> {
  if (!path.endsWith(".sock")) return;
  await rm(path, { force: true });
  if (basename(dirname(path)).startsWith(SPARE_PREFIX)) await rmdir(dirname(path)).catch(() => {});
}
