import { permissionsChoice, type HookChoice } from "../../setup/hook-entries";
import { CLIENT_LIMIT_SECONDS, launcherCommand, shellQuoted } from "../../setup/server-entry";

const WAITS = { timeout: CLIENT_LIMIT_SECONDS };

export const HOOK_CHOICES: HookChoice[] = [
  {
    flag: "hook",
    label: "Show Claude Code's own questions in the panel",
    why: "Adds a hook for AskUserQuestion. With no editor open, the terminal asks as before.",
    hooks: [{ event: "PreToolUse", matcher: "AskUserQuestion", args: ["hook", "claude"], fields: WAITS }],
  },
  permissionsChoice(
    "claude",
    {
      label: "Bring permission prompts, plans and finished turns to the inbox",
      why: "Adds hooks that bring its permission prompts, plans and finished turns to the inbox. The terminal still asks too.",
    },
    WAITS,
  ),
];

/** On Windows a line would go to Git Bash or to PowerShell, which quote differently. With `args` there is no shell. */
export function hookCommand(home: string, args: string[]): { command: string; args?: string[] } {
  const launch = launcherCommand(home, args);
  return process.platform === "win32" ? launch : { command: [shellQuoted(launch.command), ...args].join(" ") };
}
