import { join } from "node:path";
import type { AgentSetup, Surroundings } from "../setup/agent-setup";
import type { Agent } from "./agent";

export const cursor: Agent = { name: "cursor", label: "Cursor", client: "cursor-vscode", setup };

const ALLOWLIST = ["mcpAllowlist"];

async function setup({ home, userHome }: Surroundings): Promise<AgentSetup> {
  const kit = await import("../setup/kit");
  const ourRule = `${kit.SERVER_NAME}:*`;
  const folder = join(userHome, ".cursor");
  const path = join(folder, "mcp.json");
  return {
    choices: ["skill", "codex"],
    next: `Restart Cursor. If it asks before the first call, add ${kit.SERVER_NAME} to its MCP allowlist.`,
    inspect: () => kit.withConfig(path, (text) => kit.stateOf(kit.getJson(text, kit.JSON_SERVER), folder)),
    edits: async (chosen) => {
      // Cursor documents no way to raise its time limit, so the bridge keeps its default wait.
      const server = chosen && {
        type: "stdio",
        ...kit.serverCommand(home, ["--workspace", "${workspaceFolder}", ...kit.codexFlag(chosen)]),
      };
      // A list in this file overrides the one in Cursor's settings, so we join one but never start or end one.
      const allow = (text: string) =>
        kit.getJson(text, ALLOWLIST) === undefined
          ? text
          : kit.setJsonItem(text, ALLOWLIST, {
              item: chosen && ourRule,
              isOurs: (rule) => rule === ourRule,
              keepDepth: 1,
            });
      return [
        kit.jsonServerEdit(path, server, 1),
        { path: join(folder, "permissions.json"), change: allow },
        ...kit.skillEdits(folder, chosen),
      ];
    },
  };
}
