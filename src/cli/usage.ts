export const EXIT = { ok: 0, failure: 1, usage: 2, declined: 3, open: 4, cancelled: 5, replayed: 6 } as const;

export class UsageError extends Error {}

export const USAGE = `Usage: ask-user <command>

  mcp      The stdio MCP server that agents launch.
             --wait SECONDS      how long a call may wait
             --workspace PATH    ask in the window that has this folder
             --codex             also offer the tools that run Codex

  ask [QUESTION]
           Ask from a script and print the answer. Without QUESTION, read ask_user's arguments as JSON from stdin.
             --option TEXT       a preset; repeat it for each
             --multi             several presets may be picked
             --no-custom         typed text is only a note
             --confirm TEXT      the answer must be exactly this
             --context TEXT      Markdown shown above the question
             --id ID             the decision's id
             --caller NAME       runs with the same name share their decisions
             --wait SECONDS      stop waiting after this long
             --workspace PATH    ask in the window that has this folder
             --replay            accept an answer that was collected before
             --json              print the receipt
           Exit codes: 0 answered, 1 failure, 2 bad usage, 3 declined, 4 still open, 5 cancelled or superseded,
           6 an answer that was collected before (nothing is printed).

  setup codex|claude|cursor
           Connect an agent. The changes are shown first.
             --yes, -y           do not ask before changing files
             --remove            undo the set-up
             --skill             install the skill that teaches when and how to ask
             --codex             offer the tools that run Codex
             --no-background     Claude Code: never background MCP calls, for all its servers
             --hook              Claude Code: show its built-in questions in the panel too

  setup vscode [--editor COMMAND]
           Install the extension.

  doctor   Check the launcher, the windows, the route and each agent's config.

  hook claude
           The PreToolUse hook that "setup claude --hook" installs.
`;

export function secondsFrom(flag: string | undefined): number | undefined {
  if (flag === undefined) return undefined;
  if (/^\d+(\.\d+)?$/.test(flag.trim())) return Number(flag);
  throw new UsageError(`--wait takes a number of seconds, such as 90, not "${flag}".`);
}
