import { join, resolve } from "node:path";
import { dayLongCommand, skillEdits, stateOf, type AgentSetup, type Surroundings } from "../../setup/agent-setup";
import { withConfig } from "../../setup/config-files";
import { CLIENT_LIMIT_SECONDS, SERVER_NAME } from "../../setup/server-entry";
import { getToml, removeTomlTable, setTomlTable } from "../../setup/toml-edit";

const SERVER = ["mcp_servers", SERVER_NAME];

export function codexSetup({ home, userHome, env }: Surroundings): AgentSetup {
  const folder = resolve(env.CODEX_HOME || join(userHome, ".codex"));
  const path = join(folder, "config.toml");
  return {
    choices: ["skill", "codex"],
    next: "Start a new Codex session.",
    inspect: () => withConfig(path, (text) => stateOf(getToml(text, SERVER), folder)),
    edits: async (chosen) => {
      const values = chosen && {
        ...dayLongCommand(home, chosen),
        tool_timeout_sec: CLIENT_LIMIT_SECONDS,
        // Called from a script cell, the tool would yield after 30 s and the model could end its turn.
        omit_tools_from: ["code_mode", "deferred"],
      };
      const change = (text: string) => (values ? setTomlTable(text, SERVER, values) : removeTomlTable(text, SERVER));
      return [{ path, change }, ...skillEdits(folder, chosen)];
    },
  };
}
