import { homedir } from "node:os";
import { askUserHome } from "../windows/home";
import type { Agent } from "./agent";
import { claude } from "./claude";
import { codex } from "./codex";
import { cursor } from "./cursor";

export function knownAgents(): Agent[] {
  const surroundings = { home: askUserHome(), userHome: homedir(), env: process.env };
  return [codex(surroundings), claude(surroundings), cursor(surroundings)];
}
