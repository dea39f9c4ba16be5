import { existsSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { root } from "./paths.mjs";
import { findOnPath, run } from "./run.mjs";

export function findBrowser() {
  const known = ["/Applications/Google Chrome.app/Contents/MacOS/Google Chrome", chromium.executablePath()];
  return process.env.CHROMIUM ?? findOnPath("chromium", "chromium-browser", "google-chrome") ?? known.find(existsSync);
}

/** Installs Debian packages, and says whether this user could. */
export function installWithApt(...packages) {
  if (process.getuid?.() !== 0 || !findOnPath("apt-get")) return false;
  run("apt-get", ["update", "-qq"]);
  run("apt-get", ["install", "-y", "-qq", ...packages]);
  return true;
}

export function ensureBrowser() {
  if (findBrowser() || installWithApt("chromium")) return;
  run(process.execPath, [join(root, "node_modules", "playwright-core", "cli.js"), "install", "chromium"]);
}
