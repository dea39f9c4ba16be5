import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Where windows register and the launcher lives. */
export function askUserHome(): string {
  return resolve(process.env.ASK_USER_HOME || join(homedir(), ".ask-user"));
}

/** Whether a process of this user has that id. */
export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
