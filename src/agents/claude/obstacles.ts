import { join } from "node:path";
import type { Chosen } from "../../setup/agent-setup";
import { listAt, valueAt, type Config } from "../../setup/formats/config";
import { jsonConfig } from "../../setup/formats/json-config";
import { denyList, mustNotBe, NEEDED_TOOLS, obstaclesIn, projectFolders, type Rule } from "../../setup/obstacles";
import { SERVER_NAME } from "../../setup/server-entry";
import { HOOK_CHOICES } from "./hook-choices";

export const PERMISSION = `mcp__${SERVER_NAME}`;

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "/Library/Application Support/ClaudeCode",
  win32: "C:\\Program Files\\ClaudeCode",
};

export function plainJson(path: string, lock?: string): Config {
  return jsonConfig(path, { refuses: ["comments", "trailing commas"], lock });
}

export async function claudeObstacles(
  { servers, settings }: { servers: Config; settings: Config },
  workFolder: string,
  chosen: Chosen,
): Promise<string[]> {
  const projects = projectFolders(workFolder);
  const moreSettings = [
    ...projects.flatMap((each) => ["settings.json", "settings.local.json"].map((name) => join(each, ".claude", name))),
    join(MANAGED_FOLDERS[process.platform] ?? "/etc/claude-code", "managed-settings.json"),
  ];
  const settingsRules = [
    denyList(["permissions", "deny"], [PERMISSION, ...NEEDED_TOOLS.map((tool) => `${PERMISSION}__${tool}`)]),
    deniedServer,
    unlistedServer,
    ...(HOOK_CHOICES.some(({ flag }) => chosen.has(flag)) ? [mustNotBe(["disableAllHooks"], true)] : []),
  ];
  return [
    ...(await obstaclesIn([settings, ...moreSettings.map((path) => plainJson(path))], settingsRules)),
    ...(await obstaclesIn([servers], projects.map(overriddenIn))),
  ];
}

const deniedServer: Rule = (settings) =>
  listAt(settings, ["deniedMcpServers"]).some((rule) => valueAt(rule, ["serverName"]) === SERVER_NAME)
    ? `deniedMcpServers has "${SERVER_NAME}". Take it off that list.`
    : undefined;

/** A rule can also name a server by its command. Whether such a rule fits is left to Claude Code's own check. */
const unlistedServer: Rule = (settings) => {
  const rules = valueAt(settings, ["allowedMcpServers"]);
  const mayFit = (rule: unknown) => valueAt(rule, ["serverName"]) === SERVER_NAME || valueAt(rule, ["serverCommand"]);
  return Array.isArray(rules) && !rules.some(mayFit)
    ? `allowedMcpServers leaves out "${SERVER_NAME}". Add it to that list.`
    : undefined;
};

function overriddenIn(project: string): Rule {
  return (content) => {
    const own = valueAt(content, ["projects", process.platform === "win32" ? project.replaceAll("\\", "/") : project]);
    if (listAt(own, ["disabledMcpServers"]).includes(SERVER_NAME))
      return `the server is disabled for ${project}. Enable it there with /mcp.`;
    if (valueAt(own, ["mcpServers", SERVER_NAME]) === undefined) return undefined;
    return `${project} has an entry of its own, which hides ours. There, run "claude mcp remove ${SERVER_NAME} -s local".`;
  };
}
