import { askUserHome } from "../base/home";
import type { ConnectableAgent, ToolSet } from "../setup/agent-setup";
import type { Agent } from "./agent";
import { claude } from "./claude/claude";
import { codex } from "./codex/codex";
import { copilot } from "./copilot/copilot";
import { cursor } from "./cursor";
import { gemini } from "./gemini/gemini";
import { opencode } from "./opencode/opencode";
import { userPlace } from "./user-place";

export const AGENTS: readonly Agent[] = [codex, claude, cursor, copilot, opencode, gemini];

export function toolSets(): Promise<ToolSet[]> {
  return Promise.all(AGENTS.flatMap((agent) => agent.toolSet?.() ?? []));
}

export async function connectableAgents(): Promise<ConnectableAgent[]> {
  const surroundings = { home: askUserHome(), ...userPlace(), toolSets: await toolSets() };
  return Promise.all(
    AGENTS.map(async (agent) => ({ name: agent.name, label: agent.label, ...(await agent.setup(surroundings)) })),
  );
}
