import type { ClientTraits } from "../bridge/clients";
import type { AgentSetup, Surroundings } from "../setup/agent-setup";

/** All that is known of one agent. Every bridge loads this, so what else an agent needs is imported on first use. */
export interface Agent extends ClientTraits {
  /** Its name on the command line. */
  name: string;
  setup(surroundings: Surroundings): Promise<AgentSetup>;
  /** Serves `ask-user hook NAME`. */
  hook?(this: void, args: string[]): Promise<void>;
}
