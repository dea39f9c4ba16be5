import { once } from "node:events";
import { chmod, mkdtemp, rm, rmdir } from "node:fs/promises";
import { createServer, type Server, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { makePrivateFolder } from "../base/files";

// macOS allows 104 bytes, Linux 108; a longer path is cut off without an error.
const MAX_PATH_BYTES = 100;
const SPARE_PREFIX = "ask-user-socket-";

/** Listens where only this OS user can connect. */
export async function listenPrivately(
  home: string,
  id: string,
  onConnection: (socket: Socket) => void,
): Promise<{ server: Server; path: string }> {
  const path = process.platform === "win32" ? `\\\\.\\pipe\\ask-user-${id}` : await socketPath(home, id);
  const server = createServer(onConnection).listen(path);
  await once(server, "listening");
  return { server, path };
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
