import { connectToHub } from "../../src/hub/connect";
import { Terms } from "../../src/hub/terms";

/** The name and process of each window that has joined the hub. It is empty while there is no hub that replies. */
export async function windowsAt(home) {
  const term = new Terms(home).newest();
  const hub = term && (await connectToHub(term));
  const listed = await hub?.request("listWindows", undefined, { signal: AbortSignal.timeout(2_000) }).catch(() => []);
  hub?.close();
  return listed ?? [];
}
