import { join, resolve } from "node:path";
import type { UserPlace } from "../user-place";

/** Where Codex keeps its config, its threads and its daemon's socket. */
export function codexFolder({ env, userHome }: UserPlace): string {
  return resolve(env.CODEX_HOME || join(userHome, ".codex"));
}
