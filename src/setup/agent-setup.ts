import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Choice } from "./choices";
import type { Edit } from "./config-files";
import askSkill from "./skills/ask-user.md?raw";
import codexSkill from "./skills/consult-codex.md?raw";
import { A_DAY_SECONDS, serverCommand } from "./server-entry";

/** What set-up knows about one agent. */
export interface AgentSetup {
  choices: Choice[];
  /** What to do after set-up. */
  next: string;
  inspect(): Promise<{ isConnected: boolean; chosen: Set<Choice> }>;
  /** The edits that connect it with these choices, or without any that disconnect it. */
  edits(chosen: Set<Choice> | undefined): Promise<Edit[]>;
}

export interface Surroundings {
  /** Ask User's own folder. */
  home: string;
  userHome: string;
  env: NodeJS.ProcessEnv;
}

export function dayLongCommand(home: string, chosen: Set<Choice>): { command: string; args: string[] } {
  return serverCommand(home, ["--wait", String(A_DAY_SECONDS), ...codexFlag(chosen)]);
}

export function codexFlag(chosen: Set<Choice>): string[] {
  return chosen.has("codex") ? ["--codex"] : [];
}

/** A skill of the same name without this mark is the user's own, and is left alone. */
const OUR_MARK = "<!-- Installed by Ask User.";

export function skillEdits(folder: string, chosen: Set<Choice> | undefined): Edit[] {
  const edit = (name: string, skill: string, isWanted = false): Edit => ({
    path: skillPath(folder, name),
    isOurs: true,
    change: (text) => {
      if (text !== "" && !text.includes(OUR_MARK)) return text;
      return isWanted ? skill : "";
    },
  });
  const hasSkill = chosen?.has("skill");
  return [edit("ask-user", askSkill, hasSkill), edit("ask-user-codex", codexSkill, hasSkill && chosen?.has("codex"))];
}

/** What an agent's entry for our server, and its skills folder, say has been chosen. */
export function stateOf(entry: unknown, folder: string, more: Partial<Record<Choice, boolean>> = {}) {
  const { args } = z
    .object({ args: z.array(z.unknown()) })
    .catch({ args: [] })
    .parse(entry);
  const all: [Choice, boolean | undefined][] = [
    ["skill", existsSync(skillPath(folder, "ask-user"))],
    ["codex", args.includes("--codex")],
    ["hook", more.hook],
    ["no-background", more["no-background"]],
  ];
  return {
    isConnected: entry !== undefined,
    chosen: new Set(all.filter(([, isOn]) => isOn).map(([choice]) => choice)),
  };
}

function skillPath(folder: string, name: string): string {
  return join(folder, "skills", name, "SKILL.md");
}
