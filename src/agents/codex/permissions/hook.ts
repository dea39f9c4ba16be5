import type { ClientTraits } from "../../../bridge/clients";
import { runHook } from "../../../bridge/hooks/run-hook";

/** Brings Codex's permission prompts and finished turns to the inbox. */
export function servePermissionHook(traits: ClientTraits): Promise<void> {
  return runHook({
    traits,
    // On Windows the parent is a shell that ends with the hook.
    pid: process.platform === "win32" ? undefined : process.ppid,
    isAttended: async (event) => (await import("./rollout")).isAttended(event.transcript_path),
    decide: async (event, session) => {
      const prompt = await (await import("./prompts")).promptFor(event);
      return prompt && session.ask(prompt);
    },
  });
}
