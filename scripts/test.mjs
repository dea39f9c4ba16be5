// Runs every test tier, or those named: check, unit, agents, extension, e2e. Further arguments go to vitest.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { installWithApt } from "./apt.mjs";
import { root } from "./paths.mjs";
import { findOnPath, run, runTogether } from "./run.mjs";

const TIERS = ["check", "unit", "agents", "extension", "e2e"];
const args = process.argv.slice(2);
const named = TIERS.filter((tier) => args.includes(tier));
const wants = (...tiers) => named.length === 0 || tiers.some((tier) => named.includes(tier));
const script = (name, ...rest) => [process.execPath, join(root, "scripts", name), ...rest];

const programs = [
  ...(wants("agents", "e2e") ? ["tmux", "ntfy"] : []),
  ...(wants("extension", "e2e") ? ["code-server"] : []),
];
const preparations = [
  script("package.mjs"),
  script("install.mjs", "test/agents/binaries"),
  script("programs.mjs", "browser", ...programs),
];
await runTogether([
  ...(wants("check") ? [["npm", "run", "--silent", "check"]] : []),
  ...(wants("agents", "extension", "e2e") ? preparations : []),
]);

const vitest = [process.execPath, join(root, "node_modules", "vitest", "vitest.mjs"), "run"];
const rest = args.filter((arg) => !TIERS.includes(arg));
const projects = TIERS.slice(1).filter((tier) => wants(tier));
if (projects.length > 0) {
  const [command, ...flags] = [...offline(), ...vitest, ...projects.map((tier) => `--project=${tier}`), ...rest];
  run(command, flags);
}

/** On Linux the tests get a network with loopback alone, so that no agent binary can reach anything else. */
function offline() {
  if (process.platform !== "linux") return [];
  if (!findOnPath("ip")) installWithApt("iproute2");
  const asRoot = process.getuid() === 0 ? [] : ["--map-root-user"];
  const prefix = ["unshare", "--net", ...asRoot, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
  if (spawnSync(prefix[0], [...prefix.slice(1), "true"]).status === 0) return prefix;
  console.warn("This user cannot make a network namespace. The agents still talk only to the scripted model.");
  return [];
}
