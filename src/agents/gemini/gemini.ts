import type { Agent } from "../agent";
import { geminiClient } from "./client";

export const gemini: Agent = {
  ...geminiClient,
  name: "gemini",
  setup: async (surroundings) => (await import("./setup")).geminiSetup(surroundings),
  hook: async (args) => (await import("./hooks")).geminiHooks(args),
};
