import { randomUUID } from "node:crypto";
import { commentsAsText } from "../../decisions/answers/comments";
import { IN_PROCESS_CLIENTS } from "../../decisions/caller";
import type { Asker } from "../../decisions/asker";
import type { Caller } from "../../decisions/lifecycle";
import type { Receipt } from "../../decisions/receipt";
import type { Outcome, Responder } from "../../agents/codex/prompts/prompt";

/** A run as a caller. It ends with this extension host. */
export function runCaller(label: string, folder: string, id: string = randomUUID()): Caller {
  const client = IN_PROCESS_CLIENTS.run;
  return { id: `${client}:${id}`, client, label, folder, transient: true };
}

/** Shows a run's forms in the inbox, as one caller. */
export function inboxResponder(asker: Asker, label: string, folder: string): Responder {
  const caller = runCaller(label, folder);
  return async (form, signal) => outcomeOf(await asker.ask(caller, form, signal));
}

export function outcomeOf({ status, answers = [], note, comments: onLines }: Receipt): Outcome {
  const comments = commentsAsText(onLines);
  if (status === "answered") return { status, answers, comments };
  return { status: status === "declined" ? status : "cancelled", note, comments };
}
