import { join, resolve } from "node:path";
import type { AgentSetup, Surroundings } from "../../setup/agent-setup";
import { isHookOn, permissionsChoice, withHooks } from "../../setup/hook-entries";
import * as kit from "../../setup/kit";
import { backgroundHookLine } from "../background/hook-line";

/** Gemini CLI shows it in its status line while a hook runs, and `/hooks disable` takes it. */
const HOOK_NAME = "ask-user";

const PERMISSIONS = permissionsChoice(
  "gemini",
  {
    label: "Bring its sessions to the inbox",
    why: "Adds hooks. You see when it works, waits or has finished, and answer it in its terminal.",
  },
  ["BeforeAgent", "Notification", "AfterAgent", "SessionEnd"].map((event) => ({
    event,
    // In milliseconds, unlike other agents'.
    fields: { name: HOOK_NAME, timeout: 10_000 },
  })),
);

const settingsIn = (folder: string) =>
  kit.jsonConfig(join(folder, "settings.json"), { refuses: ["trailing commas", "byte order mark"] });

export function geminiSetup(surroundings: Surroundings): AgentSetup {
  const name = kit.HYPHENATED_SERVER_NAME;
  const folder = resolve(surroundings.env.GEMINI_CLI_HOME || surroundings.userHome, ".gemini");
  const config = settingsIn(folder);
  const at = ["mcpServers", name];
  const tools = kit.NEEDED_TOOLS;
  const commandFor = (args: string[]) => ({ command: backgroundHookLine(surroundings.home, args) });
  const hookRules = [
    kit.mustNotBe(["hooksConfig", "enabled"], false),
    kit.denyList(["hooksConfig", "disabled"], [HOOK_NAME]),
  ];
  return kit.serverSetup(surroundings, {
    folder,
    config,
    projectConfigs: (project) => [settingsIn(join(project, ".gemini"))],
    at,
    entry: (bridge, existing) => ({
      ...bridge,
      ...(kit.valueAt(existing, ["type"]) !== undefined && { type: "stdio" }),
      timeout: kit.CLIENT_LIMIT_SECONDS * 1000,
      // Or it asks for permission to ask.
      trust: kit.valueAt(existing, ["trust"]) !== false,
    }),
    remoteFields: ["url", "httpUrl", "tcp", "headers"],
    choices: [{ ...PERMISSIONS, isOn: async () => isHookOn(PERMISSIONS, await config.read()) }],
    edits: async (chosen) => [{ ...config.file, change: (text) => withHooks(text, [PERMISSIONS], chosen, commandFor) }],
    next: "Start a new Gemini CLI session, in a folder that it trusts.",
    limit: () => 'It starts servers and hooks only in folders that it trusts, and hides ask_user under "gemini -p".',
    selfChecks: [{ run: ["gemini", "extensions", "list"] }],
    obstacles: async (workFolder, chosen) => [
      ...(await kit.obstaclesIn(
        [config, settingsIn(join(workFolder, ".gemini"))],
        [
          kit.allowList(["mcp", "allowed"], [name]),
          kit.denyList(["mcp", "excluded"], [name]),
          kit.allowList([...at, "includeTools"], tools),
          kit.denyList([...at, "excludeTools"], tools),
          kit.denyList(["tools", "exclude"], [...tools, ...tools.map((tool) => `mcp_${name}_${tool}`)]),
          ...(chosen.has(PERMISSIONS.flag) ? hookRules : []),
        ],
      )),
      ...(await kit.obstaclesIn(
        [kit.jsonConfig(join(folder, "mcp-server-enablement.json"))],
        [kit.mustNotBe([name, "enabled"], false)],
      )),
    ],
  });
}
