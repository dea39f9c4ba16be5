import type { HookAdapter } from "../../../bridge/hooks/adapter";
import { commonFields, decodeEvent } from "../../hook-format";
import { claudeClient } from "../client";

const claudeCode = () => ({
  traits: claudeClient,
  pid: Number(process.env.CLAUDE_PID) || undefined,
  waitsForReload: true,
});

/** `--permissions`: Claude Code's permission prompts, plans, questions and finished turns. */
export function permissionHooks(): HookAdapter {
  const agent = claudeCode();
  return {
    ...agent,
    decode: async (input) => {
      const event = commonFields.parse(JSON.parse(input));
      if (!isAttended(event, process.env)) return undefined;
      return decodeEvent(event, async () => (await import("./request")).promptFor(input, agent.pid));
    },
  };
}

/** `--hook`: its questions alone, before its terminal asks them. */
export function questionHook(): HookAdapter {
  return {
    ...claudeCode(),
    decode: async (input) => {
      const {
        session_id: session,
        cwd,
        ...event
      } = commonFields.partial({ hook_event_name: true }).parse(JSON.parse(input));
      if (event.tool_name !== "AskUserQuestion") return undefined;
      const prompt = (await import("./questions")).questionsPrompt(event.tool_input, "PreToolUse");
      return { type: "prompt", session, folder: cwd, prompt };
    },
  };
}

/** Cursor runs these hooks too, and a program that drives Claude Code has its own way to ask. */
function isAttended(event: object, env: NodeJS.ProcessEnv): boolean {
  return (
    !("cursor_version" in event) &&
    env.CLAUDE_CODE_SESSION_ATTENDED !== "0" &&
    !env.CLAUDE_CODE_ENTRYPOINT?.startsWith("sdk-")
  );
}
