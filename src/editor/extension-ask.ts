import { randomUUID } from "node:crypto";
import type { AskOptions, AskReceipt, AskRequest } from "../api";
import { waitInProcess } from "../decisions/in-process";
import type { Inbox } from "../decisions/inbox";
import { parseRequest } from "../decisions/requests/request";
import { withTimeLimit } from "../base/time-limit";
import { oneLine } from "../base/visible-text";
import { localCaller } from "./window";

/** The API's `ask`. Without a caller's name nobody could collect the answer after a reload, so it ends there. */
export async function askForExtension(
  inbox: Inbox,
  sent: AskRequest,
  { caller: name, signal }: AskOptions = {},
): Promise<AskReceipt> {
  const request = parseRequest(sent);
  signal?.throwIfAborted();
  const caller = {
    ...localCaller(`extension:${name ?? randomUUID()}`, oneLine(name ?? "An extension", 60)),
    transient: name === undefined,
  };
  const decision = await inbox.ask(caller, request);
  return withTimeLimit(request.waitSeconds ?? Infinity, (timeUp) => waitInProcess(inbox, decision, signal, timeUp));
}
