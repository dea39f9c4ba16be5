import { join, resolve } from "node:path";
import type { AgentSetup, Surroundings } from "../setup/agent-setup";
import type { Agent } from "./agent";

export const gemini: Agent = { name: "gemini", label: "Gemini CLI", client: "gemini-cli-mcp-client", setup };

async function setup(surroundings: Surroundings): Promise<AgentSetup> {
  const kit = await import("../setup/kit");
  const name = kit.HYPHENATED_SERVER_NAME;
  const folder = resolve(surroundings.env.GEMINI_CLI_HOME || surroundings.userHome, ".gemini");
  const settingsIn = (place: string) =>
    kit.jsonConfig(join(place, "settings.json"), { refuses: ["trailing commas", "byte order mark"] });
  const config = settingsIn(folder);
  const at = ["mcpServers", name];
  const tools = kit.NEEDED_TOOLS;
  return kit.serverSetup(surroundings, {
    folder,
    config,
    at,
    entry: (bridge, existing) => ({
      ...bridge,
      ...(kit.valueAt(existing, ["type"]) !== undefined && { type: "stdio" }),
      timeout: kit.CLIENT_LIMIT_SECONDS * 1000,
      // Or it asks for permission to ask.
      trust: kit.valueAt(existing, ["trust"]) !== false,
    }),
    remoteFields: ["url", "httpUrl", "tcp", "headers"],
    next: "Start a new Gemini CLI session, in a folder that it trusts.",
    caveat: () => 'It starts servers only in folders that it trusts, and hides ask_user under "gemini -p".',
    selfChecks: [{ run: ["gemini", "extensions", "list"] }],
    obstacles: async (workFolder) => [
      ...(await kit.obstaclesIn(
        [config, settingsIn(join(workFolder, ".gemini"))],
        [
          kit.allowList(["mcp", "allowed"], [name]),
          kit.denyList(["mcp", "excluded"], [name]),
          kit.allowList([...at, "includeTools"], tools),
          kit.denyList([...at, "excludeTools"], tools),
          kit.denyList(["tools", "exclude"], [...tools, ...tools.map((tool) => `mcp_${name}_${tool}`)]),
        ],
      )),
      ...(await kit.obstaclesIn(
        [kit.jsonConfig(join(folder, "mcp-server-enablement.json"))],
        [kit.mustNotBe([name, "enabled"], false)],
      )),
    ],
  });
}
