import { existsSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent } from "../../base/files";
import type { Chosen } from "../../setup/agent-setup";
import type { Edit } from "../../setup/config-files";
import { ownFile, refreshed, withLinkCommand } from "../../setup/own-files";
import type { OwnChoice } from "../../setup/server-setup";
import source from "./plugin.js?raw";

const FLAG = "permissions";

/** The part of OpenCode's set-up that is about its plugin. `folder` holds OpenCode's config. */
export function pluginSetup(home: string, folder: string, env: NodeJS.ProcessEnv) {
  const text = withLinkCommand(source, home);
  // OpenCode 1 loads the files in this folder. OpenCode 2's terminal loads a `tui.js` from each folder in it.
  const terminalFolder = join(folder, "plugins", "ask-user-terminal");
  const files = [
    { path: join(folder, "plugins", "ask-user.js"), ownFolder: undefined },
    { path: join(terminalFolder, "tui.js"), ownFolder: terminalFolder },
  ];
  const stateOf = async (path: string) => {
    const present = (await readIfPresent(path)) ?? "";
    if (present === "") return "missing";
    return ownFile(path, undefined).change(present) === "" ? "ours" : "foreign";
  };

  const choice: OwnChoice = {
    flag: FLAG,
    isSuggested: true,
    label: "Bring its sessions, permission prompts and questions to the inbox",
    why: "Adds a plugin, which also takes your messages to it. The terminal still asks.",
    isOn: async () => (await Promise.all(files.map(({ path }) => stateOf(path)))).includes("ours"),
  };

  return {
    choice,
    repairs: files.map(({ path }) => refreshed(path, text)),
    edits: (chosen: Chosen | undefined): Edit[] =>
      files.map(({ path, ownFolder }) => ownFile(path, chosen?.has(FLAG) ? text : undefined, ownFolder)),

    obstacles: async (chosen: Chosen): Promise<string[]> => {
      if (!chosen.has(FLAG)) return [];
      const isPure = /^(1|true)$/i.test(env.OPENCODE_PURE ?? "");
      const found = isPure ? ["OPENCODE_PURE is set, so OpenCode loads no plugin. Unset it."] : [];
      for (const { path } of files)
        if ((await stateOf(path)) === "foreign")
          found.push(`${path} is not our plugin. Rename it, and run set-up again.`);
      return found;
    },

    caveat: (chosen: Chosen) =>
      chosen.has(FLAG) && !existsSync(join(folder, "node_modules", "@opencode-ai", "plugin"))
        ? "OpenCode 1 fetches a package from npm before it loads any plugin. Start it once while online, or each start can take over a minute."
        : undefined,
  };
}
