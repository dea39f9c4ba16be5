import { homedir } from "node:os";
import { askUserHome } from "../base/home";
import type { AgentSetup } from "../setup/agent-setup";
import type { Agent } from "./agent";
import { claude } from "./claude/claude";
import { codex } from "./codex/codex";
import { cursor } from "./cursor";

export const AGENTS: readonly Agent[] = [codex, claude, cursor];

export type ConnectableAgent = Pick<Agent, "name" | "label"> & AgentSetup;

export function connectableAgents(): Promise<ConnectableAgent[]> {
  const surroundings = { home: askUserHome(), userHome: homedir(), env: process.env };
  return Promise.all(
    AGENTS.map(async (agent) => ({ name: agent.name, label: agent.label, ...(await agent.setup(surroundings)) })),
  );
}
