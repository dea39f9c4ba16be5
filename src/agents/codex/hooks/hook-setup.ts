import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Chosen } from "../../../setup/agent-setup";
import type { Edit } from "../../../setup/config-files";
import { valueAt, type Config } from "../../../setup/formats/config";
import { jsonConfig } from "../../../setup/formats/json-config";
import { BRIEF, isHookOn, permissionsChoice, positionOf, withHooks, type Hook } from "../../../setup/hook-entries";
import { mustNotBe, obstaclesIn } from "../../../setup/obstacles";
import { CLIENT_LIMIT_SECONDS, launcherPath, shellQuoted } from "../../../setup/server-entry";

// Codex keeps a hash of each entry that its user has trusted, so no release may change what is written here.
const PERMISSIONS = permissionsChoice(
  "codex",
  {
    label: "Bring its sessions and permission prompts to the inbox",
    why: "Adds hooks, which Codex asks you to trust once.",
  },
  [
    {
      event: "PermissionRequest",
      fields: { timeout: CLIENT_LIMIT_SECONDS, statusMessage: "Waiting for you in Ask User" },
    },
    ...["Stop", "UserPromptSubmit"].map((event) => ({ event, fields: BRIEF })),
    ...["Interrupt", "SessionEnd"].map((event) => ({ event, fields: {} })),
  ],
);

/** The part of Codex's set-up that is about its hooks. `config` is its `config.toml`. */
export function hookSetup(home: string, folder: string, config: Config) {
  const hooks = jsonConfig(join(folder, "hooks.json"), { refuses: ["comments", "trailing commas", "byte order mark"] });
  // On Windows this line means the same to cmd and to PowerShell.
  const launcher =
    process.platform === "win32" ? `cmd /d /c call "${launcherPath(home)}"` : shellQuoted(launcherPath(home));
  const commandFor = (args: string[]) => ({ command: [launcher, ...args].join(" ") });

  return {
    choice: { ...PERMISSIONS, isOn: async () => isHookOn(PERMISSIONS, await hooks.read()) },

    edits: async (chosen: Chosen | undefined): Promise<Edit[]> => [
      { ...hooks.file, change: (text) => withHooks(text, [PERMISSIONS], chosen, commandFor) },
    ],

    obstacles: async (chosen: Chosen): Promise<string[]> =>
      chosen.has(PERMISSIONS.flag)
        ? [...(await hooks.unreadable()), ...(await obstaclesIn([config], [mustNotBe(["features", "hooks"], false)]))]
        : [],

    stepLeft: async (chosen: Chosen): Promise<string | undefined> => {
      if (!chosen.has(PERMISSIONS.flag)) return undefined;
      const [entries, settings] = [await hooks.read(), await config.read()];
      const paths = [hooks.file.path, ...(existsSync(folder) ? [join(realpathSync(folder), "hooks.json")] : [])];
      const isTrusted = (hook: Hook) =>
        paths.some((path) => {
          const event = hook.event.replace(/\B[A-Z]/g, "_$&").toLowerCase();
          const state = valueAt(settings, ["hooks", "state", `${path}:${event}:${positionOf(hook, entries)}:0`]);
          return valueAt(state, ["trusted_hash"]) !== undefined && valueAt(state, ["enabled"]) !== false;
        });
      if (PERMISSIONS.hooks.every(isTrusted)) return undefined;
      return 'Codex runs the permission hooks only once you trust them: start it and choose "Trust all", or review them with /hooks.';
    },
  };
}
