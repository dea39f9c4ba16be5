import type { Choice, Chosen } from "../../setup/agent-setup";
import { listAt, valueAt } from "../../setup/formats/config";
import { setJsonItem } from "../../setup/formats/json-edit";
import { CLIENT_LIMIT_SECONDS, launcherCommand, shellQuoted } from "../../setup/server-entry";

/** A choice that adds hooks to `settings.json`. Each runs `ask-user` with `args`. */
interface HookChoice extends Choice {
  hooks: { event: string; matcher?: string; args: string[] }[];
}

export const HOOK_CHOICES: HookChoice[] = [
  {
    flag: "hook",
    label: "Show Claude Code's own questions in the panel",
    why: "Adds a hook for AskUserQuestion. With no editor open, the terminal asks as before.",
    hooks: [{ event: "PreToolUse", matcher: "AskUserQuestion", args: ["hook", "claude"] }],
  },
];

export function isHookOn({ hooks }: HookChoice, settings: unknown): boolean {
  return hooks.some(({ event, args }) => listAt(settings, ["hooks", event]).some((entry) => isOurs(entry, args)));
}

/** The text of `settings.json` with the hooks that were chosen, and none of our others. */
export function withHooks(settings: string, home: string, chosen: Chosen | undefined): string {
  let text = settings;
  for (const { flag, hooks } of HOOK_CHOICES) {
    for (const { event, matcher, args } of hooks) {
      const hook = { type: "command", ...commandFor(home, args), timeout: CLIENT_LIMIT_SECONDS };
      const item = chosen?.has(flag) ? { ...(matcher && { matcher }), hooks: [hook] } : undefined;
      text = setJsonItem(text, ["hooks", event], { item, isOurs: (entry) => isOurs(entry, args) });
    }
  }
  return text;
}

/** On Windows a line would go to Git Bash or to PowerShell, which quote differently. With `args` there is no shell. */
function commandFor(home: string, args: string[]): { command: string; args?: string[] } {
  const launch = launcherCommand(home, args);
  return process.platform === "win32" ? launch : { command: [shellQuoted(launch.command), ...args].join(" ") };
}

/** An entry that also holds the user's own hooks is theirs. */
function isOurs(entry: unknown, args: string[]): boolean {
  const [hook, other] = listAt(entry, ["hooks"]);
  const line = [valueAt(hook, ["command"]), ...listAt(hook, ["args"])].join(" ");
  return other === undefined && new RegExp(`ask-user(\\.cmd)?['"]? ${args.join(" ")}$`).test(line);
}
