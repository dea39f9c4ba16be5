import type { Agent } from "../agent";
import { claudeClient } from "./client";

export const claude: Agent = {
  ...claudeClient,
  name: "claude",
  setup: async (surroundings) => (await import("./setup")).claudeSetup(surroundings),
  hook: async () => (await import("./question-hook")).serveQuestionHook(),
};
