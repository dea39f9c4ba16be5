import { join } from "node:path";
import type { AgentSetup, Surroundings } from "../setup/agent-setup";
import type { Agent } from "./agent";

export const cursor: Agent = { name: "cursor", label: "Cursor", client: "cursor-vscode", setup };

const ALLOWLIST = ["mcpAllowlist"];

async function setup(surroundings: Surroundings): Promise<AgentSetup> {
  const kit = await import("../setup/kit");
  const ourRule = `${kit.SERVER_NAME}:*`;
  const folder = join(surroundings.userHome, ".cursor");
  return kit.serverSetup(surroundings, {
    folder,
    config: kit.jsonConfig(join(folder, "mcp.json"), { keepDepth: 1 }),
    at: ["mcpServers", kit.SERVER_NAME],
    // Cursor documents no way to raise its time limit, so the bridge keeps its default wait.
    flags: ["--workspace", "${workspaceFolder}"],
    entry: (bridge) => ({ type: "stdio", ...bridge }),
    remoteFields: ["url", "headers", "auth"],
    projectConfigs: (project) => [kit.jsonConfig(join(project, ".cursor", "mcp.json"))],
    next: `Restart Cursor. If it asks before the first call, add ${kit.SERVER_NAME} to its MCP allowlist.`,
    limit: () => "Whether the server is switched on shows only in Cursor's own settings.",
    edits: async (chosen) => {
      // A list in this file overrides the one in Cursor's settings, so we join one but never start or end one.
      const allow = (text: string) =>
        kit.getJson(text, ALLOWLIST) === undefined
          ? text
          : kit.setJsonItem(text, ALLOWLIST, {
              item: chosen && ourRule,
              isOurs: (rule) => rule === ourRule,
              keepDepth: 1,
            });
      return [{ path: join(folder, "permissions.json"), change: allow }];
    },
  });
}
