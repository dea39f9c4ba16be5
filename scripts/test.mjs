// Runs every test tier, or those named: check, unit, agents, extension, e2e. Further arguments go to vitest.
import { join } from "node:path";
import { offline } from "./offline.mjs";
import { root } from "./paths.mjs";
import { run, runTogether, script } from "./run.mjs";

const TIERS = ["check", "unit", "agents", "extension", "e2e"];
const args = process.argv.slice(2);
const named = TIERS.filter((tier) => args.includes(tier));
const wants = (...tiers) => named.length === 0 || tiers.some((tier) => named.includes(tier));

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
