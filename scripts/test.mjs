// Runs every test tier, or those named: check, unit, agents, extension, e2e. Further arguments go to vitest.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { ensureBrowser, installWithApt } from "./browser.mjs";
import { ensureCodeServer } from "./code-server.mjs";
import { ensureNtfy } from "./ntfy.mjs";
import { root } from "./paths.mjs";
import { findOnPath, run } from "./run.mjs";

const TIERS = ["check", "unit", "agents", "extension", "e2e"];
const args = process.argv.slice(2);
const named = TIERS.filter((tier) => args.includes(tier));
const wants = (...tiers) => named.length === 0 || tiers.some((tier) => named.includes(tier));
const script = (name, ...rest) => run(process.execPath, [join(root, "scripts", name), ...rest]);

if (wants("check")) run("npm", ["run", "--silent", "check"]);
if (wants("agents", "extension", "e2e")) {
  script("package.mjs");
  script("install.mjs", "test/agents/binaries");
  ensureBrowser();
}
if (wants("agents", "e2e")) {
  await ensureNtfy();
  if (!findOnPath("tmux") && !installWithApt("tmux")) throw new Error("The tests drive agents in tmux. Install it.");
}
if (wants("extension", "e2e")) await ensureCodeServer();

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
