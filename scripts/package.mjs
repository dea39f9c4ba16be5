import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { createVSIX } from "@vscode/vsce";
import { root, vsix } from "./paths.mjs";

await import("./build.mjs");
for (const name of await readdir(root)) if (name.endsWith(".vsix")) await rm(join(root, name));
await createVSIX({
  cwd: root,
  packagePath: vsix,
  dependencies: false,
  allowMissingRepository: true,
  // Otherwise a link from the changelog to the manual fails the build, for want of a web address to lead to.
  rewriteRelativeLinks: false,
  // The README is for a clone. The editor shows no picture on this page that is not on the web, and follows no link
  // into the package, so the pictures are in the walkthrough.
  readmePath: "media/extension-page.md",
});
