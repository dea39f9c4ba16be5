import { listAt, valueAt } from "../../setup/formats/config";
import { parseJson, removeJson, setJson } from "../../setup/formats/json-edit";
import { launcherPath, shellQuoted } from "../../setup/server-entry";
import { HOOK_CHOICES } from "./hook-choices";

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
