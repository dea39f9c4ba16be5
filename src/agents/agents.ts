import { homedir } from "node:os";
import { askUserHome } from "../base/home";
import type { ConnectableAgent, ToolSet } from "../setup/agent-setup";
import type { Agent } from "./agent";
import { claude } from "./claude/claude";
import { codex } from "./codex/codex";
import { copilot } from "./copilot";
import { cursor } from "./cursor";
import { gemini } from "./gemini";
import { opencode } from "./opencode";

export const AGENTS: readonly Agent[] = [codex, claude, cursor, copilot, opencode, gemini];

export function toolSets(): Promise<ToolSet[]> {
  return Promise.all(AGENTS.flatMap((agent) => agent.toolSet?.() ?? []));
}

export async function connectableAgents(): Promise<ConnectableAgent[]> {
  // With this set, as in a demo, neither the user's home nor an agent's own variable leads to a real config.
  const root = process.env.ASK_USER_SETUP_ROOT;
  const place = root ? { userHome: root, env: {} } : { userHome: homedir(), env: process.env };
  const surroundings = { home: askUserHome(), ...place, toolSets: await toolSets() };
  return Promise.all(
    AGENTS.map(async (agent) => ({ name: agent.name, label: agent.label, ...(await agent.setup(surroundings)) })),
  );
}
