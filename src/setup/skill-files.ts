import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Choice, Chosen, ToolSet } from "./agent-setup";
import type { Edit } from "./config-files";
import askSkill from "./skills/ask-user.md?raw";

export const SKILL: Choice = {
  flag: "skill",
  label: "Install the skill",
  why: "Teaches the model when to ask and how to read the answer.",
  isSuggested: true,
};

/** A skill of the same name without this mark is the user's own, and is left alone. */
const OUR_MARK = "<!-- Installed by Ask User.";

export function skillEdits(folder: string, toolSets: ToolSet[], chosen: Chosen | undefined): Edit[] {
  const edit = (name: string, skill: string, flags: string[]): Edit => ({
    path: skillPath(folder, name),
    isOurs: true,
    change: (text) => {
      if (text !== "" && !text.includes(OUR_MARK)) return text;
      return flags.every((flag) => chosen?.has(flag)) ? skill : "";
    },
  });
  return [
    edit("ask-user", askSkill, [SKILL.flag]),
    ...toolSets.map(({ flag, skill }) => edit(skill.name, skill.text, [SKILL.flag, flag])),
  ];
}

export function hasSkill(folder: string): boolean {
  return existsSync(skillPath(folder, "ask-user"));
}

function skillPath(folder: string, name: string): string {
  return join(folder, "skills", name, "SKILL.md");
}
