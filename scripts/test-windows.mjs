// Runs test/windows on a Windows build of Node: as it is on Windows, and elsewhere under Wine.
import { spawnSync } from "node:child_process";
import { closeSync, existsSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installWithApt } from "./apt.mjs";
import { bundled } from "./bundle.mjs";
import { cache, root } from "./paths.mjs";
import { findOnPath, run } from "./run.mjs";

const LIMIT_MS = 600_000;

await import("./build.mjs");
const suite = await bundled("test/windows/suite.ts");
const args = ["--test-reporter=spec", ...process.argv.slice(2), suite];
if (process.platform === "win32") run(process.execPath, args);
else process.exitCode = runUnderWine(ensureWindowsNode());

function ensureWindowsNode() {
  const prefix = join(cache, "windows-node-20");
  const installed = join(prefix, ".complete");
  if (!existsSync(installed)) {
    const micromamba = findOnPath("micromamba");
    if (!micromamba) throw new Error("Node for Windows comes from conda-forge. Install micromamba (it needs no root).");
    rmSync(prefix, { recursive: true, force: true });
    const source = ["--platform", "win-64", "--override-channels", "-c", "conda-forge", "nodejs=20"];
    run(micromamba, ["create", "-y", "-q", "-p", prefix, ...source]);
    writeFileSync(installed, "");
  }
  return join(prefix, "node.exe");
}

function runUnderWine(node) {
  if (!findOnPath("wine") && !installWithApt("wine", "wine64")) throw new Error("Install Wine 8 or later.");
  mkdirSync(join(cache, "scratch"), { recursive: true });
  const scratch = mkdtempSync(join(cache, "scratch", "wine"));
  const env = {
    PATH: process.env.PATH,
    HOME: scratch,
    LANG: "C.UTF-8",
    WINEPREFIX: join(scratch, "prefix"),
    WINEDEBUG: "-all",
    // Or Wine offers to download these.
    WINEDLLOVERRIDES: "mscoree,mshtml=",
  };
  // Node for Windows cannot use a Unix pipe or terminal, so its output goes through a file.
  const report = join(scratch, "report.txt");
  const output = openSync(report, "a");
  const options = { cwd: root, env, stdio: ["ignore", output, output], timeout: LIMIT_MS };
  try {
    spawnSync("wine", ["winecfg", "-v", "win10"], { ...options, stdio: "ignore" });
    const { status } = spawnSync("wine", [node, ...args], options);
    console.log(readFileSync(report, "utf8"));
    return status ?? 1;
  } finally {
    closeSync(output);
    // Ends what still runs in this prefix, and nothing else.
    spawnSync("wineserver", ["--kill"], { env });
    rmSync(scratch, { recursive: true, force: true, maxRetries: 10 });
  }
}
