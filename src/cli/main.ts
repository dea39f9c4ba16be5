import { version } from "../../package.json";
import { messageOf } from "../base/errors";
import { EXIT, USAGE, UsageError } from "./usage";

const COMMANDS = new Map<string, () => Promise<{ run(args: string[]): Promise<number> }>>([
  ["mcp", () => import("./mcp")],
  ["ask", () => import("./ask")],
  ["setup", () => import("./setup")],
  ["doctor", () => import("./doctor")],
  ["hook", () => import("./hook")],
]);

async function main([name = "", ...args]: string[]): Promise<number> {
  const wantsHelp = [name, args[0]].some((arg) => arg === "--help" || arg === "-h") || name === "help";
  if (wantsHelp || name === "--version") {
    process.stdout.write(wantsHelp ? USAGE : `${version}\n`);
    return EXIT.ok;
  }
  try {
    const load = COMMANDS.get(name);
    if (!load) throw new UsageError(name ? `Unknown command "${name}".` : "Name a command.");
    return await (await load()).run(args);
  } catch (error) {
    const isUsage = error instanceof UsageError;
    console.error(`ask-user: ${messageOf(error)}${isUsage ? ' See "ask-user --help".' : ""}`);
    return isUsage ? EXIT.usage : EXIT.failure;
  }
}

// Open sockets and timers must not keep the process alive, but output has to be written out first.
void main(process.argv.slice(2)).then((code) => process.stdout.write("", () => process.exit(code)));
