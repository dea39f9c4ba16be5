import { findOnPath, run } from "./run.mjs";

let hasPackageLists = false;

/** Installs Debian packages, and says whether this user could. */
export function installWithApt(...packages) {
  if (process.getuid?.() !== 0 || !findOnPath("apt-get")) return false;
  if (!hasPackageLists) run("apt-get", ["update", "-qq"]);
  hasPackageLists = true;
  run("apt-get", ["install", "-y", "-qq", "--no-install-recommends", ...packages]);
  return true;
}
