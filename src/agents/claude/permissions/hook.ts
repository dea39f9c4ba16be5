import { runHook } from "../../../bridge/hooks/run-hook";
import { claudeClient } from "../client";

const HEAD_START_MS = 1_500;

/** Brings Claude Code's permission prompts, plans and finished turns to the inbox. */
export function servePermissionHook(): Promise<void> {
  const { env } = process;
  const pid = Number(env.CLAUDE_PID) || undefined;
  return runHook({
    traits: claudeClient,
    pid,
    asksMeanwhile: true,
    // Cursor runs these hooks too, and a program that drives Claude Code has its own way to ask.
    isAttended: (event) =>
      !("cursor_version" in event) &&
      env.CLAUDE_CODE_SESSION_ATTENDED !== "0" &&
      !env.CLAUDE_CODE_ENTRYPOINT?.startsWith("sdk-"),
    decide: async (event, session) => {
      const [{ promptFor, request }, { watchTerminal }] = await Promise.all([
        import("./prompts"),
        import("./terminal"),
      ]);
      const asked = request.parse(event);
      const terminal = { headStartMs: HEAD_START_MS, hasSettled: watchTerminal(asked, pid) };
      if (asked.tool_name === "AskUserQuestion")
        return (await import("./question")).askQuestions(asked.tool_input, session, terminal);
      const prompt = await promptFor(asked);
      return prompt && session.ask(prompt, terminal);
    },
  });
}
