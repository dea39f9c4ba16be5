import { parseArguments } from "../decisions/requests/arguments";
import { titleOf } from "../decisions/form";
import type { Inbox } from "../decisions/inbox";
import { isOpen, type Decision } from "../decisions/lifecycle";
import { receiptOf, type Receipt } from "../decisions/receipt";
import { parseRequest } from "../decisions/requests/request";
import { awaitArguments, noArguments, withdrawArguments } from "../decisions/requests/request-schema";
import { withTimeLimit } from "../base/time-limit";
import { oneLine } from "../base/visible-text";
import { RPC, RpcError } from "./rpc-lines";
import type { ToolCall, ToolResult } from "./mcp";

/** Serves the four decision tools from an inbox. `present` can show a decision before the wait for it begins. */
export async function serveDecisionCall(
  inbox: Inbox,
  call: ToolCall,
  present?: (decision: Decision) => Promise<void>,
): Promise<ToolResult> {
  const waitFor = async (decision: Decision, seconds = Infinity): Promise<Receipt> => {
    // Never the final receipt: that is sent only once it has been recorded as collected.
    call.accepted(receiptOf(isOpen(decision) ? decision : { ...decision, status: "pending" }));
    await present?.(decision);
    return withTimeLimit(Math.min(seconds, call.waitSeconds), (timeUp) => inbox.wait(decision, call, timeUp));
  };

  switch (call.name) {
    case "ask_user": {
      const request = parseRequest(call.args);
      return waitFor(await inbox.ask(call.caller, request), request.waitSeconds);
    }
    case "await_decision": {
      const args = parseArguments(awaitArguments, call.args);
      return waitFor(await inbox.find(call.caller, args.decision_id), args.wait_seconds);
    }
    case "withdraw_decision":
      return inbox.withdraw(call.caller, parseArguments(withdrawArguments, call.args).decision_id, call);
    case "decision_status": {
      parseArguments(noArguments, call.args);
      const own = inbox.all().filter((decision) => decision.caller.id === call.caller.id);
      const left = inbox.leftTo(call.caller).filter((decision) => isOpen(decision) || decision.status === "answered");
      const summaries = { decisions: own.map(summaryOf), adoptable: left.map(summaryOf) };
      return { ok: true, ready: true, route: "editor", wait_seconds: call.waitSeconds, ...summaries };
    }
    default:
      throw unknownTool(call.name);
  }
}

export function unknownTool(name: string): RpcError {
  return new RpcError(RPC.invalidParams, `Unknown tool: ${oneLine(name, 100)}`);
}

/** Leaves out the answer, which only a receipt carries. */
function summaryOf(decision: Decision) {
  return {
    decision_id: decision.id,
    scope_digest: decision.scopeDigest,
    status: decision.status,
    question: oneLine(titleOf(decision.form), 200),
    workflow: decision.workflow,
    asked_at: new Date(decision.createdAt).toISOString(),
  };
}
