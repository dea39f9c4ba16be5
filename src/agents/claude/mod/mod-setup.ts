import { join } from "node:path";
import type { Chosen } from "../../../setup/agent-setup";
import type { Edit } from "../../../setup/config-files";
import { ownFile, refreshed, withLinkCommand } from "../../../setup/own-files";
import { PERMISSIONS } from "../hook-choices";
import { modObstacles } from "./mod-health";
import register from "./register.js?raw";

const description = "Installed by Ask User. It takes your messages from the inbox to this session.";

/** The part of Claude Code's set-up that is about its mod. From the skills folder it loads with no setting. */
export function modSetup(home: string, claudeFolder: string) {
  const folder = join(claudeFolder, "skills", "ask-user-link");
  const json = (content: object) => `${JSON.stringify(content, undefined, 2)}\n`;
  const files = [
    [join(folder, ".claude-plugin", "plugin.json"), json({ name: "ask-user-link", description })],
    [join(folder, "hooks", "hooks.json"), json({ description, modules: ["./register.js"] })],
    [join(folder, "hooks", "register.js"), withLinkCommand(register, home)],
  ] as const;
  return {
    repairs: files.map(([path, text]) => refreshed(path, text)),
    edits: (chosen: Chosen | undefined): Edit[] =>
      files.map(([path, text]) => ownFile(path, chosen?.has(PERMISSIONS.flag) ? text : undefined, folder)),
    obstacles: async (chosen: Chosen): Promise<string[]> => (chosen.has(PERMISSIONS.flag) ? modObstacles(home) : []),
  };
}
