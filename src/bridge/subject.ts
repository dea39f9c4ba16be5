import { parseArguments } from "../decisions/requests/arguments";
import { parseRequest } from "../decisions/requests/request";
import { awaitArguments, withdrawArguments } from "../decisions/requests/request-schema";
import { unknownTool } from "../protocol/decision-calls";
import type { ToolCall } from "../protocol/mcp";

/** What a call is about, as far as finding its window goes. */
export interface Subject {
  /** The decision or job, if the call names it. */
  id?: string;
  /** Earlier decisions that must be in the same place. */
  supersedes?: string;
  workflow?: string;
  contentHash?: string;
  scopeDigest?: string;
  directory?: string;
  waitSeconds?: number;
  /** It holds up an agent that has another way to ask, so it does not wait for a window that may be reloading. */
  isImpatient?: boolean;
}

/** Also refuses bad arguments, at once and whether or not an editor is open. */
export function subjectOf({ name, args }: Pick<ToolCall, "name" | "args">): Subject {
  switch (name) {
    case "ask_user":
      return parseRequest(args);
    case "await_decision": {
      const { decision_id: id, wait_seconds: waitSeconds } = parseArguments(awaitArguments, args);
      return { id, waitSeconds };
    }
    case "withdraw_decision":
      return { id: parseArguments(withdrawArguments, args).decision_id, waitSeconds: 0 };
    default:
      throw unknownTool(name);
  }
}
