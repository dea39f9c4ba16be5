import { join, resolve } from "node:path";
import { dayLongCommand, skillEdits, stateOf, type AgentSetup, type Surroundings } from "../../setup/agent-setup";
import { withConfig } from "../../setup/config-files";
import { getJson, removeJson, setJson, setJsonItem } from "../../setup/json-edit";
import { JSON_SERVER, jsonServerEdit } from "../../setup/json-server";
import { CLIENT_LIMIT_SECONDS, launcherPath, SERVER_NAME, shellQuoted } from "../../setup/server-entry";

const PERMISSION = `mcp__${SERVER_NAME}`;
const HOOKS = ["hooks", "PreToolUse"];
const BACKGROUND = ["env", "CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS"];

export function claudeSetup({ home, userHome, env }: Surroundings): AgentSetup {
  const folder = resolve(env.CLAUDE_CONFIG_DIR || join(userHome, ".claude"));
  const serversPath = join(env.CLAUDE_CONFIG_DIR ? folder : userHome, ".claude.json");
  const settingsPath = join(folder, "settings.json");
  // The background setting is the user's own, so what it was before we set it is noted here and put back on removal.
  const notesPath = join(home, "replaced-settings.json");
  const notePath = [settingsPath, ...BACKGROUND];
  const isBackgroundOff = (settings: string) => String(getJson(settings, BACKGROUND)) === "0";

  // Claude Code runs hooks through a POSIX shell, on Windows too.
  const launcher = process.platform === "win32" ? launcherPath(home).replaceAll("\\", "/") : launcherPath(home);
  const command = `${shellQuoted(launcher)} hook claude`;
  const hook = { matcher: "AskUserQuestion", hooks: [{ type: "command", command, timeout: CLIENT_LIMIT_SECONDS }] };

  return {
    choices: ["skill", "no-background", "hook", "codex"],
    next: "Start a new Claude Code session.",

    inspect: async () => {
      const entry = await withConfig(serversPath, (text) => getJson(text, JSON_SERVER));
      return withConfig(settingsPath, (text) => {
        const hasHook = [getJson(text, HOOKS)].flat().some(isOurHook);
        return stateOf(entry, folder, { hook: hasHook, "no-background": isBackgroundOff(text) });
      });
    },

    edits: async (chosen) => {
      const noted = await withConfig(notesPath, (text) => getJson(text, notePath));
      const present = await withConfig(settingsPath, (text) => getJson(text, BACKGROUND) ?? null);
      const turnsOff = chosen?.has("no-background");

      const changeBackground = (text: string) => {
        if (turnsOff) return isBackgroundOff(text) ? text : setJson(text, BACKGROUND, "0");
        if (noted === undefined || !isBackgroundOff(text)) return text;
        return noted === null ? removeJson(text, BACKGROUND) : setJson(text, BACKGROUND, noted);
      };
      const changeSettings = (text: string) => {
        const allowed = setJsonItem(text, ["permissions", "allow"], {
          item: chosen && PERMISSION,
          isOurs: (rule) => rule === PERMISSION,
        });
        return changeBackground(
          setJsonItem(allowed, HOOKS, { item: chosen?.has("hook") ? hook : undefined, isOurs: isOurHook }),
        );
      };
      const changeNotes = (text: string) => {
        if (!turnsOff) return removeJson(text, notePath);
        return present === "0" || present === 0 ? text : setJson(text, notePath, present);
      };

      const server = chosen && {
        type: "stdio",
        ...dayLongCommand(home, chosen),
        timeout: CLIENT_LIMIT_SECONDS * 1000,
        alwaysLoad: true,
      };
      return [
        jsonServerEdit(serversPath, server),
        { path: settingsPath, change: changeSettings },
        { path: notesPath, change: changeNotes },
        ...skillEdits(folder, chosen),
      ];
    },
  };
}

/** An entry that also holds the user's own hooks is theirs. */
function isOurHook(entry: unknown): boolean {
  const hooks: unknown = Object(entry).hooks;
  return (
    Array.isArray(hooks) && hooks.length === 1 && /ask-user(\.cmd)?['"]? hook claude$/.test(Object(hooks[0]).command)
  );
}
