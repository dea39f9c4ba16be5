import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Where the hub is found and the launcher lives. */
export function askUserHome(): string {
  return resolve(process.env.ASK_USER_HOME || join(homedir(), ".ask-user"));
}
export function bridgeLogPath(home: string): string {
  return join(home, "logs", "bridge.log");
}
