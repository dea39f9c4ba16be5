import type { Choice, Chosen } from "./agent-setup";
import { listAt, valueAt } from "./formats/config";
import { setJsonItem } from "./formats/json-edit";

/** A hook that runs `ask-user` with `args`. `fields` are the rest of its entry, such as its time limit. */
export interface Hook {
  event: string;
  matcher?: string;
  args: string[];
  fields: object;
}

/** A choice that adds hooks to a JSON file, in the layout `hooks.EVENT[].hooks[]`. */
export interface HookChoice extends Choice {
  hooks: Hook[];
}

/** The fields of a hook that waits for no person. */
export const BRIEF = { timeout: 10 };

/** The choice `--permissions`, whose hooks all run `ask-user hook AGENT permissions`. */
export function permissionsChoice(agent: string, words: Omit<Choice, "flag">, hooks: Omit<Hook, "args">[]): HookChoice {
  const args = ["hook", agent, "permissions"];
  return { flag: "permissions", isSuggested: true, ...words, hooks: hooks.map((hook) => ({ ...hook, args })) };
}

/** Where our entry stands among its event's, or -1. */
export function positionOf({ event, args }: Hook, config: unknown): number {
  return listAt(config, ["hooks", event]).findIndex((entry) => isOurs(entry, args));
}

export function isHookOn({ hooks }: HookChoice, config: unknown): boolean {
  return hooks.some((hook) => positionOf(hook, config) !== -1);
}

/** The file's text with the hooks that were chosen, and none of our others. */
export function withHooks(
  text: string,
  choices: HookChoice[],
  chosen: Chosen | undefined,
  commandFor: (args: string[]) => object,
): string {
  let result = text;
  for (const { flag, hooks } of choices) {
    for (const { event, matcher, args, fields } of hooks) {
      const hook = { type: "command", ...commandFor(args), ...fields };
      const item = chosen?.has(flag) ? { ...(matcher && { matcher }), hooks: [hook] } : undefined;
      result = setJsonItem(result, ["hooks", event], { item, isOurs: (entry) => isOurs(entry, args) });
    }
  }
  return result;
}

/** An entry that also holds the user's own hooks is theirs. */
function isOurs(entry: unknown, args: string[]): boolean {
  const [hook, other] = listAt(entry, ["hooks"]);
  const line = [valueAt(hook, ["command"]), ...listAt(hook, ["args"])].join(" ");
  return other === undefined && new RegExp(`ask-user(\\.cmd)?['"]? ${args.join(" ")}$`).test(line);
}
