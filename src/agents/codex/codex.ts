import type { Agent } from "../agent";

export const codex: Agent = {
  name: "codex",
  label: "Codex",
  client: "codex-mcp-client",
  // Unless set-up says otherwise, its models call tools from a script cell that yields after 30 s.
  waitSeconds: (flag = 25) => flag,
  // Under the approval policy "never".
  declinesUnattended: true,
  setup: async (surroundings) => (await import("./setup")).codexSetup(surroundings),
  hook: async () => (await import("./hooks/adapter")).permissionHooks(codex),
  toolSet: async () => (await import("./setup")).codexToolSet,
};
