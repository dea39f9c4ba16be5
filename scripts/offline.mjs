import { spawnSync } from "node:child_process";
import { installWithApt } from "./apt.mjs";
import { findOnPath } from "./run.mjs";

/** What to put before a command so that, on Linux, it has a network with loopback alone. */
export function offline() {
  if (process.platform !== "linux") return [];
  if (!findOnPath("ip")) installWithApt("iproute2");
  const asRoot = process.getuid() === 0 ? [] : ["--map-root-user"];
  const prefix = ["unshare", "--net", ...asRoot, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
  if (spawnSync(prefix[0], [...prefix.slice(1), "true"]).status === 0) return prefix;
  console.warn("This user cannot make a network namespace. The agents still talk only to the scripted model.");
  return [];
}
