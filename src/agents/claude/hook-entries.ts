import { listAt, valueAt } from "../../setup/formats/config";
import { parseJson, removeJson, setJson } from "../../setup/formats/json-edit";
import { permissionsChoice, type HookChoice } from "../../setup/hook-entries";
import { CLIENT_LIMIT_SECONDS, launcherPath, shellQuoted } from "../../setup/server-entry";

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

/**
 * One line, with no `args`. Cursor, VS Code and older versions of Claude Code also run these hooks, and drop `args`.
 * What is left must never be a shell, which would run its input: the event, with the text of the chat in it.
 */
export function hookCommand(home: string, args: string[]): { command: string } {
  const quoted = process.platform === "win32" ? quotedForWindows : shellQuoted;
  return { command: [quoted(launcherPath(home)), ...args].join(" ") };
}

/**
 * A program's path that Git Bash, PowerShell and cmd all read alike. PowerShell takes a line that starts with a quote
 * for a string, so only the characters that need it are quoted.
 */
export function quotedForWindows(path: string): string {
  return path
    .replaceAll("\\", "/")
    .replace(/([$`]+)|[^\p{L}\p{M}\p{N}_.:/$`-]+/gu, (run, expands?: string) => (expands ? `'${run}'` : `"${run}"`));
}

/** Release 2 wrote its Windows hooks as `cmd` with `args`. This makes each one line, in place. */
export function withoutBareCmd(settings: string): string {
  let result = settings;
  const content = parseJson(settings);
  for (const event of new Set(HOOK_CHOICES.flatMap(({ hooks }) => hooks.map((hook) => hook.event)))) {
    for (const [groupAt, group] of listAt(content, ["hooks", event]).entries()) {
      for (const [hookAt, hook] of listAt(group, ["hooks"]).entries()) {
        const line = [valueAt(hook, ["command"]), ...listAt(hook, ["args"])].join(" ");
        const [, launcher, args] = /^cmd \/d \/c call ([^"]*ask-user\.cmd) (hook claude.*)$/.exec(line) ?? [];
        if (launcher === undefined) continue;
        const at = ["hooks", event, groupAt, "hooks", hookAt];
        result = setJson(result, [...at, "command"], `${quotedForWindows(launcher)} ${args}`);
        result = removeJson(result, [...at, "args"]);
      }
    }
  }
  return result;
}
