import type { ClientTraits } from "../../../bridge/clients";
import type { HookAdapter } from "../../../bridge/hooks/adapter";
import { commonFields, decodeEvent } from "../../hook-format";
import { attendedSession } from "./rollout";

/** `--permissions`: Codex's permission prompts and finished turns. */
export function permissionHooks(traits: ClientTraits): HookAdapter {
  return {
    traits,
    // On Windows the parent is a shell that ends with the hook.
    pid: process.platform === "win32" ? undefined : process.ppid,
    // Its terminal shows no prompt while the hook runs.
    waitsForReload: false,
    decode: async (input) => {
      const event = commonFields.parse(JSON.parse(input));
      const session = event.transcript_path ? await attendedSession(event.transcript_path) : undefined;
      if (!session) return undefined;
      // For a command, the event's folder is that command's, which may lie in another project.
      const cwd = session.cwd ?? event.cwd;
      return decodeEvent({ ...event, cwd }, async () => (await import("./approvals")).approvalPrompt(input, cwd));
    },
  };
}
