import type { Log } from "../base/log";
import type { ClientTraits } from "../bridge/clients";
import type { HookAdapter } from "../bridge/hooks/adapter";
import type { PluginAdapter, PluginHost } from "../bridge/plugin-link";
import type { AgentSetup, Surroundings, ToolSet } from "../setup/agent-setup";

/** All that is known of one agent. Every bridge loads this, so what else an agent needs is imported on first use. */
export interface Agent extends ClientTraits {
  /** Its name on the command line. */
  name: string;
  setup(surroundings: Surroundings): Promise<AgentSetup>;
  /** The tools with which other agents can use this one. */
  toolSet?(): Promise<ToolSet>;
  /** The adapter for `ask-user hook NAME`. */
  hook?(this: void, args: string[]): Promise<HookAdapter>;
  /** The adapter for `ask-user link NAME`, which the agent's plugin starts. */
  plugin?(this: void): Promise<(host: PluginHost) => PluginAdapter>;
  /** Follows the sessions of an agent that has a daemon, from the hub's window, until `signal` aborts. */
  watch?(this: void, home: string, log: Log, signal: AbortSignal): Promise<void>;
}
