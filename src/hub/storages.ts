import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { nameFor } from "../base/digest";
import { listFolder, makePrivateFolder, readIfPresent } from "../base/files";
import type { Log } from "../base/log";

/**
 * Notes an editor's storage in `folder`, and resolves with all that are noted there.
 * That is how a hub in one editor finds the projects of another editor that is closed.
 */
export async function rememberStorage(folder: string, storagePath: string, log: Log): Promise<string[]> {
  try {
    const noted = await Promise.all((await listFolder(folder)).map((name) => readIfPresent(join(folder, name))));
    if (!noted.includes(storagePath)) {
      await makePrivateFolder(folder);
      await writeFile(join(folder, nameFor(storagePath)), storagePath, { mode: 0o600 });
    }
    return [storagePath, ...noted.flatMap((path) => path || [])];
  } catch (error) {
    log("The list of editors could not be read or written.", { error });
    return [storagePath];
  }
}
