import { AGENTS } from "../agents/agents";
import { runHook } from "../bridge/hooks/run-hook";
import { EXIT } from "./usage";

export async function run([name, ...args]: string[]): Promise<number> {
  const hooked = AGENTS.filter((agent) => agent.hook);
  const hook = hooked.find((each) => each.name === name)?.hook;
  // Not a usage error: agents take exit code 2 as a refusal of the tool.
  if (!hook) throw new Error(`There is a hook only for: ${hooked.map((each) => each.name).join(", ")}.`);
  await runHook(() => hook(args));
  return EXIT.ok;
}
