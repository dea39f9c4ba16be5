/** The optional parts of a set-up, with the words in which both the editor and the command line offer them. */
export const CHOICES = {
  skill: {
    label: "Install the skill",
    why: "Teaches the model when to ask and how to read the answer.",
  },
  "no-background": {
    label: "Never move MCP calls to the background",
    why: "Lets one call wait a day instead of 110 s. It affects all of Claude Code's MCP servers.",
  },
  hook: {
    label: "Show Claude Code's own questions in the panel",
    why: "Adds a hook for AskUserQuestion. With no editor open, the terminal asks as before.",
  },
  codex: {
    label: "Let this agent consult Codex and delegate to it",
    why: "Adds five tools. You agree to each paid call and review each diff first.",
  },
} as const;

export type Choice = keyof typeof CHOICES;
