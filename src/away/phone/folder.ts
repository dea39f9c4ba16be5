import { join } from "node:path";

/** It exists from the first pairing on. Until then, nothing of the phone's code is loaded. */
export function phoneFolder(storagePath: string): string {
  return join(storagePath, "phone");
}
