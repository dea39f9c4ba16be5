import { join } from "node:path";

export const SERVER_NAME = "ask_user";
export const A_DAY_SECONDS = 86_400;
/** A client's own limit is a little longer than our wait, so that the call ends with a receipt. */
export const CLIENT_LIMIT_SECONDS = A_DAY_SECONDS + 100;

export function launcherPath(home: string): string {
  return join(home, "bin", process.platform === "win32" ? "ask-user.cmd" : "ask-user");
}

/** How a client starts the bridge. */
export function serverCommand(home: string, flags: string[]): { command: string; args: string[] } {
  const args = ["mcp", ...flags];
  // Windows runs a .cmd file only through its shell.
  if (process.platform === "win32") return { command: "cmd", args: ["/d", "/c", launcherPath(home), ...args] };
  return { command: launcherPath(home), args };
}

export function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
