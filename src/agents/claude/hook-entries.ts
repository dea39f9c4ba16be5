import { permissionsChoice, type HookChoice } from "../../setup/hook-entries";
import { CLIENT_LIMIT_SECONDS, launcherCommand, shellQuoted } from "../../setup/server-entry";

const WAITS = { timeout: CLIENT_LIMIT_SECONDS };

export const QUESTION_HOOK: HookChoice = {
  flag: "hook",
  label: "Show Claude Code's own questions in the panel",
  why: "They then ask in the panel instead of the terminal, unless no editor is open.",
  hooks: [{ event: "PreToolUse", matcher: "AskUserQuestion", args: ["hook", "claude"], fields: WAITS }],
};

export const HOOK_CHOICES: HookChoice[] = [
  QUESTION_HOOK,
  permissionsChoice(
    "claude",
    {
      label: "Bring permission prompts, plans and finished turns to the inbox",
      why: "Adds hooks, also for its own questions and finished turns. The terminal still asks.",
    },
    WAITS,
  ),
];

/** On Windows a line would go to Git Bash or to PowerShell, which quote differently. With `args` there is no shell. */
export function hookCommand(home: string, args: string[]): { command: string; args?: string[] } {
  const launch = launcherCommand(home, args);
  return process.platform === "win32" ? launch : { command: [shellQuoted(launch.command), ...args].join(" ") };
}
