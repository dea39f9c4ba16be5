import { AGENTS } from "../agents/agents";
import { runPluginLink } from "../bridge/plugin-link";
import { EXIT, UsageError } from "./usage";

/** Only our own plugins run this command. */
export async function run([name]: string[]): Promise<number> {
  const plugin = AGENTS.find((agent) => agent.name === name)?.plugin;
  if (!plugin) throw new UsageError("That agent has no plugin.");
  await runPluginLink(await plugin());
  return EXIT.ok;
}
