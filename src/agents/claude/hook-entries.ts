import { listAt, valueAt } from "../../setup/formats/config";
import { parseJson, removeJson, setJson } from "../../setup/formats/json-edit";
import { quotedForWindows } from "../../setup/hook-command";
import { HOOK_CHOICES } from "./hook-choices";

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
