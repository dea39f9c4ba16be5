import { join } from "node:path";
import type { AgentSetup, Chosen, Surroundings } from "../../setup/agent-setup";
import type { Edit } from "../../setup/config-files";
import { valueAt, type Config } from "../../setup/formats/config";
import { jsonConfig } from "../../setup/formats/json-config";
import { removeJson, setJson, setJsonItem } from "../../setup/formats/json-edit";
import { CLIENT_LIMIT_SECONDS, SERVER_NAME } from "../../setup/server-entry";
import { serverSetup } from "../../setup/server-setup";
import { claudeFolder } from "./client";
import { hookCommand } from "../../setup/hook-command";
import { isHookOn, withHooks } from "../../setup/hook-entries";
import { HOOK_CHOICES } from "./hook-choices";
import { withoutBareCmd } from "./hook-entries";
import { modSetup } from "./mod/mod-setup";
import { claudeObstacles, PERMISSION, plainJson } from "./obstacles";

const BACKGROUND = ["env", "CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS"];
const NO_BACKGROUND = {
  flag: "no-background",
  label: "Never move MCP calls to the background",
  why: "Lets one call wait a day instead of 110 s. It affects all of Claude Code's MCP servers.",
};

export function claudeSetup(surroundings: Surroundings): AgentSetup {
  const { home, userHome, env } = surroundings;
  const folder = claudeFolder(env, userHome);
  const serversPath = join(env.CLAUDE_CONFIG_DIR ? folder : userHome, ".claude.json");
  const servers = plainJson(serversPath, `${serversPath}.lock`);
  const settings = plainJson(join(folder, "settings.json"));
  const mod = modSetup(home, folder);

  return serverSetup(surroundings, {
    folder,
    config: servers,
    at: ["mcpServers", SERVER_NAME],
    entry: (bridge) => ({ type: "stdio", ...bridge, timeout: CLIENT_LIMIT_SECONDS * 1000, alwaysLoad: true }),
    remoteFields: ["url", "headers", "headersHelper", "oauth"],
    projectConfigs: (project) => [plainJson(join(project, ".mcp.json"))],
    next: "Start a new Claude Code session.",
    selfChecks: [
      { run: ["claude", "mcp", "get", SERVER_NAME] },
      // One value of the wrong type makes it ignore the whole file, with our permission and hooks.
      { run: ["claude", "doctor"], fault: /(?<=^- ).*settings\.json › .*Expected .*/m },
    ],
    choices: [
      { ...NO_BACKGROUND, isOn: async () => isBackgroundOff(await settings.read()) },
      ...HOOK_CHOICES.map((choice) => ({ ...choice, isOn: async () => isHookOn(choice, await settings.read()) })),
    ],
    limit: (chosen) =>
      chosen.has(NO_BACKGROUND.flag)
        ? undefined
        : `A call waits 110 s; "ask-user setup claude --${NO_BACKGROUND.flag}" makes that a day.`,
    obstacles: async (workFolder, chosen) => [
      ...(await claudeObstacles({ servers, settings }, workFolder, chosen)),
      ...(await mod.obstacles(chosen)),
    ],
    repairs: [{ ...settings.file, change: withoutBareCmd }, ...mod.repairs],
    edits: async (chosen) => {
      const background = await backgroundEdits(home, settings, chosen);
      const permit = (text: string) =>
        setJsonItem(text, ["permissions", "allow"], {
          item: chosen && PERMISSION,
          isOurs: (rule) => rule === PERMISSION,
        });
      const change = (text: string) =>
        background.change(
          withHooks(permit(withoutBareCmd(text)), HOOK_CHOICES, chosen, (args) => hookCommand(home, args)),
        );
      return [{ ...settings.file, change }, background.note, ...mod.edits(chosen)];
    },
  });
}

function isBackgroundOff(settings: unknown): boolean {
  return String(valueAt(settings, BACKGROUND)) === "0";
}

/** The background setting is the user's own, so what it was before we set it is noted, and put back on removal. */
async function backgroundEdits(home: string, settings: Config, chosen: Chosen | undefined) {
  const notes = jsonConfig(join(home, "replaced-settings.json"));
  const noteAt = [settings.file.path, ...BACKGROUND];
  const noted = valueAt(await notes.read(), noteAt);
  const present = await settings.read();
  const turnsOff = chosen?.has(NO_BACKGROUND.flag);

  const change = (text: string) => {
    const isOff = isBackgroundOff(settings.parse(text));
    if (turnsOff) return isOff ? text : setJson(text, BACKGROUND, "0");
    if (noted === undefined || !isOff) return text;
    return noted === null ? removeJson(text, BACKGROUND) : setJson(text, BACKGROUND, noted);
  };
  const note: Edit = {
    ...notes.file,
    change: (text) => {
      if (!turnsOff) return removeJson(text, noteAt);
      return isBackgroundOff(present) ? text : setJson(text, noteAt, valueAt(present, BACKGROUND) ?? null);
    },
  };
  return { change, note };
}
