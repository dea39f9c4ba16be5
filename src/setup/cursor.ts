import { join } from "node:path";
import { codexFlag, skillEdits, stateOf, type Agent, type Surroundings } from "./agent";
import { withConfig } from "./config-files";
import { getJson, setJsonItem } from "./json-edit";
import { JSON_SERVER, jsonServerEdit } from "./json-server";
import { SERVER_NAME, serverCommand } from "./server-entry";

const ALLOWLIST = ["mcpAllowlist"];
const RULE = `${SERVER_NAME}:*`;

export function cursor({ home, userHome }: Surroundings): Agent {
  const folder = join(userHome, ".cursor");
  const path = join(folder, "mcp.json");
  return {
    name: "cursor",
    label: "Cursor",
    choices: ["skill", "codex"],
    next: `Restart Cursor. If it asks before the first call, add ${SERVER_NAME} to its MCP allowlist.`,
    inspect: () => withConfig(path, (text) => stateOf(getJson(text, JSON_SERVER), folder)),
    edits: async (chosen) => {
      // Cursor documents no way to raise its time limit, so the bridge keeps its default wait.
      const server = chosen && {
        type: "stdio",
        ...serverCommand(home, ["--workspace", "${workspaceFolder}", ...codexFlag(chosen)]),
      };
      // A list in this file overrides the one in Cursor's settings, so we join one but never start or end one.
      const allow = (text: string) =>
        getJson(text, ALLOWLIST) === undefined
          ? text
          : setJsonItem(text, ALLOWLIST, { item: chosen && RULE, isOurs: (rule) => rule === RULE, keepDepth: 1 });
      return [
        jsonServerEdit(path, server, 1),
        { path: join(folder, "permissions.json"), change: allow },
        ...skillEdits(folder, chosen),
      ];
    },
  };
}
