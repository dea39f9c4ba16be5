// Runs test/webkit in WebKitGTK, on a display of its own.
import { join } from "node:path";
import { installWithApt } from "./apt.mjs";
import { root } from "./paths.mjs";
import { findOnPath, run } from "./run.mjs";

const isInstalled = findOnPath("WebKitWebDriver") && findOnPath("xvfb-run");
if (!isInstalled && !installWithApt("webkit2gtk-driver", "xvfb", "xauth"))
  throw new Error("Install WebKitWebDriver and Xvfb. Debian has them as webkit2gtk-driver and xvfb.");
await import("./build.mjs");
const vitest = join(root, "node_modules", "vitest", "vitest.mjs");
run("xvfb-run", ["--auto-servernum", process.execPath, vitest, "run", "--project=webkit"]);
