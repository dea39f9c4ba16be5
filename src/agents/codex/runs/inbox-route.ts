import { randomUUID } from "node:crypto";
import { askInProcess } from "../../../decisions/in-process";
import type { Inbox } from "../../../decisions/inbox";
import type { Receipt } from "../../../decisions/receipt";
import type { Outcome, Responder } from "../prompts/prompt";

/** Shows a run's forms in the inbox, as one caller that ends with this extension host. */
export function inboxResponder(inbox: Inbox, label: string, folder: string): Responder {
  const caller = { id: `codex-run:${randomUUID()}`, client: "codex-run", label, folder, transient: true };
  return async (form, signal) => outcomeOf(await askInProcess(inbox, caller, form, signal));
}

export function outcomeOf({ status, answers = [], note }: Receipt): Outcome {
  if (status === "answered") return { status, answers };
  return { status: status === "declined" ? status : "cancelled", note };
}
