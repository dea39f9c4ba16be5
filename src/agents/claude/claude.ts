import type { Agent } from "../agent";
import { claudeClient } from "./client";

export const claude: Agent = {
  ...claudeClient,
  name: "claude",
  setup: async (surroundings) => (await import("./setup")).claudeSetup(surroundings),
  hook: async ([which]) =>
    which === "permissions"
      ? (await import("./permissions/hook")).servePermissionHook()
      : (await import("./question-hook")).serveQuestionHook(),
};
