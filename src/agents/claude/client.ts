import type { ClientTraits } from "../../bridge/clients";

export const claudeClient: ClientTraits = {
  label: "Claude Code",
  client: "claude-code",
  conversation: (env) => env.CLAUDE_CODE_SESSION_ID,
  // Claude Code moves a long call to the background, and then tells the model that its result is no consent.
  waitSeconds: (flag = 110, env) => {
    const setting = env.CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS ?? "";
    const backgroundAfter = /^\d+$/.test(setting) ? Number(setting) / 1000 : 120;
    if (backgroundAfter === 0) return flag;
    return Math.min(flag, 110, Math.max(backgroundAfter - 10, backgroundAfter / 2));
  },
};
