import { existsSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { installWithApt } from "./apt.mjs";
import { root } from "./paths.mjs";
import { findOnPath, run } from "./run.mjs";

// The headless shell is the same engine without a browser's own windows, which take a sixth of a test's time.
const ON_PATH = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];

export function findBrowser() {
  const known = ["/Applications/Google Chrome.app/Contents/MacOS/Google Chrome", chromium.executablePath()];
  return process.env.CHROMIUM ?? findOnPath(...ON_PATH) ?? known.find(existsSync);
}

export function ensureBrowser() {
  if (findBrowser() || installWithApt("chromium-headless-shell", "fonts-liberation")) return;
  run(process.execPath, [join(root, "node_modules", "playwright-core", "cli.js"), "install", "chromium"]);
}
