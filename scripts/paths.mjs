import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));
export const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
export const cli = join(root, "dist", "cli.js");
export const vsix = join(root, `ask-user-${manifest.version}.vsix`);
export const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "ask-user");
