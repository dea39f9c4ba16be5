import { join } from "node:path";
import type { Chosen } from "../../../setup/agent-setup";
import { withConfig, type Edit } from "../../../setup/config-files";
import type { Config } from "../../../setup/formats/config";
import { jsonConfig } from "../../../setup/formats/json-config";
import { hookCommand } from "../../../setup/hook-command";
import { BRIEF, hooksFor, isHookOn, permissionsChoice, placesOf, withHooks } from "../../../setup/hook-entries";
import { mustNotBe, obstaclesIn } from "../../../setup/obstacles";
import { CLIENT_LIMIT_SECONDS, launcherPath } from "../../../setup/server-entry";
import { trustRecords } from "./trust-records";

// Codex keeps a hash of each entry that its user has trusted, so a change to what is written here must be trusted anew.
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
    // A turn does not wait for its prompt to be reported. In the background, its end could overtake the next prompt.
    { event: "UserPromptSubmit", fields: { ...BRIEF, async: true } },
    { event: "Stop", fields: BRIEF },
    ...["Interrupt", "SessionEnd"].map((event) => ({ event, fields: {} })),
  ],
);

/** The part of Codex's set-up that is about its hooks. `config` is its `config.toml`. */
export function hookSetup(home: string, folder: string, config: Config) {
  const hooks = jsonConfig(join(folder, "hooks.json"), { refuses: ["comments", "trailing commas", "byte order mark"] });
  const records = trustRecords(config, hooks.file.path);
  const commandFor = (args: string[]) => {
    if (process.platform !== "win32") return hookCommand(home, args);
    // This line means the same to cmd and to PowerShell, and is silent once the launcher is gone.
    const launcher = `"${launcherPath(home)}"`;
    return { command: `cmd /d /c if exist ${launcher} call ${launcher} ${args.join(" ")}` };
  };
  const allIn = (text: string) => PERMISSIONS.hooks.flatMap(({ event }) => hooksFor(event, hooks.parse(text)));

  return {
    choice: { ...PERMISSIONS, isOn: async () => isHookOn(PERMISSIONS, await hooks.read()) },

    edits: async (chosen: Chosen | undefined): Promise<Edit[]> => {
      const change = (text: string) => withHooks(text, [PERMISSIONS], chosen, commandFor);
      const [before, after] = await withConfig(hooks.file, (text) => [allIn(text), allIn(change(text))] as const);
      return [
        { ...hooks.file, change },
        { ...config.file, change: (text) => records.follow(text, before, after) },
      ];
    },

    obstacles: async (chosen: Chosen): Promise<string[]> =>
      chosen.has(PERMISSIONS.flag)
        ? [...(await hooks.unreadable()), ...(await obstaclesIn([config], [mustNotBe(["features", "hooks"], false)]))]
        : [],

    stepLeft: async (chosen: Chosen): Promise<string | undefined> => {
      if (!chosen.has(PERMISSIONS.flag)) return undefined;
      const [entries, settings] = [await hooks.read(), await config.read()];
      const ours = PERMISSIONS.hooks.flatMap((hook) => placesOf(hook, entries));
      if (ours.every((hook) => records.isTrusted(settings, hook))) return undefined;
      // Its IDE extension and desktop app skip untrusted hooks without asking.
      return 'Codex runs the hooks only once you trust them: run "codex" in a terminal once, and choose "Trust all".';
    },
  };
}
