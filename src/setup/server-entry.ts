import { join } from "node:path";
import { A_DAY_SECONDS } from "../base/time-limit";

export const SERVER_NAME = "ask_user";
/** For agents that join a server's name to a tool's with an underscore, and so cannot split one that has its own. */
export const HYPHENATED_SERVER_NAME = "ask-user";

/** A client's own limit is a little longer than our wait, so that the call ends with a receipt. */
export const CLIENT_LIMIT_SECONDS = A_DAY_SECONDS + 100;

export function launcherPath(home: string): string {
  return join(home, "bin", process.platform === "win32" ? "ask-user.cmd" : "ask-user");
}

export interface Command {
  command: string;
  args: string[];
}

/** How another program starts `ask-user` with these arguments. */
export function launcherCommand(home: string, args: string[]): Command {
  if (process.platform !== "win32") return { command: launcherPath(home), args };
  // Windows runs a .cmd file only through its shell. That strips the first and the last quote from a line which starts
  // with one, so the line starts with `call`.
  return { command: "cmd", args: ["/d", "/c", "call", launcherPath(home), ...args] };
}

/** Whether these words start our server, by the launcher or by a copy that npm installed. */
export function startsOurServer(words: string[]): boolean {
  return words.includes("mcp") && words.some((word) => /(^|[\\/])ask-user($|\.cmd$|[\\/@])/.test(word));
}

export function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
