import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { SERVER_INFO } from "../../../protocol/mcp";

// A hook's input says little of the session, so the rest is read from the rollout: Codex's record of the thread.

async function* payloadsOf(path: string, ...types: string[]): AsyncGenerator<Record<string, unknown>> {
  const input = createReadStream(path);
  try {
    for await (const line of createInterface({ input })) {
      // The type stands near the start, and most lines are long.
      const start = line.slice(0, 200);
      if (types.some((type) => start.includes(`"type":"${type}"`))) yield Object(JSON.parse(line).payload);
    }
  } finally {
    input.destroy();
  }
}

/** `codex exec` has nobody to ask, and our own runs bring their prompts to the inbox themselves. */
export async function isAttended(path: unknown): Promise<boolean> {
  if (typeof path !== "string") return false;
  for await (const { source, originator } of payloadsOf(path, "session_meta")) {
    return source !== "exec" && source !== "mcp" && originator !== SERVER_INFO.name;
  }
  return false;
}

/** Who Codex would ask if the hook did not, and the folder that the latest call of `command` names, if it can be found. */
export async function circumstancesOf(
  path: string,
  command: unknown,
): Promise<{ reviewer: unknown; workdir?: string }> {
  let reviewer: unknown = "user";
  let workdir: string | undefined;
  for await (const payload of payloadsOf(path, "turn_context", "function_call")) {
    reviewer = payload.approvals_reviewer ?? reviewer;
    const call = payload.name === "exec_command" && typeof payload.arguments === "string" && parsed(payload.arguments);
    if (call && call.cmd === command) workdir = typeof call.workdir === "string" ? call.workdir : ".";
  }
  return { reviewer, workdir };
}

/** A model's arguments need not be JSON. */
function parsed(json: string): Record<string, unknown> | undefined {
  try {
    return Object(JSON.parse(json));
  } catch {
    return undefined;
  }
}
