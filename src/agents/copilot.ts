import { join, resolve } from "node:path";
import type { AgentSetup, Surroundings } from "../setup/agent-setup";
import type { Agent } from "./agent";

export const copilot: Agent = {
  name: "copilot",
  label: "Copilot CLI",
  client: "copilot-cli",
  // Under `copilot -p`.
  declinesUnattended: true,
  setup,
};

async function setup(surroundings: Surroundings): Promise<AgentSetup> {
  const kit = await import("../setup/kit");
  const name = kit.HYPHENATED_SERVER_NAME;
  const folder = resolve(surroundings.env.COPILOT_HOME || join(surroundings.userHome, ".copilot"));
  // It refuses a file without `mcpServers`.
  const config = kit.jsonConfig(join(folder, "mcp-config.json"), { keepDepth: 1 });
  const at = ["mcpServers", name];
  return kit.serverSetup(surroundings, {
    folder,
    config,
    at,
    entry: (bridge, existing) => ({
      type: "local",
      ...bridge,
      ...(kit.valueAt(existing, ["tools"]) === undefined && { tools: ["*"] }),
      timeout: kit.CLIENT_LIMIT_SECONDS * 1000,
    }),
    remoteFields: ["url", "headers"],
    next: "Start a new Copilot CLI session.",
    selfChecks: [{ run: ["copilot", "mcp", "get", name] }],
    obstacles: () =>
      kit.obstaclesIn(
        [config, kit.jsonConfig(join(folder, "settings.json"))],
        [kit.allowList([...at, "tools"], kit.NEEDED_TOOLS), kit.denyList(["disabledMcpServers"], [name])],
      ),
  });
}
