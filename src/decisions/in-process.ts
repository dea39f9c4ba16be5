import { randomUUID } from "node:crypto";
import type { Form } from "./form";
import { requestFor, type Naming } from "./identity";
import type { Inbox } from "./inbox";
import { isOpenStatus, type Caller, type Decision } from "./lifecycle";
import type { Receipt } from "./receipt";
import { messageOf } from "../base/errors";

/** Waits, through any dismissal, until a decision is final or `timeUp`. Aborting `signal` cancels it, with the signal's reason. */
export async function waitInProcess(
  inbox: Inbox,
  decision: Decision,
  signal?: AbortSignal,
  timeUp?: AbortSignal,
): Promise<Receipt> {
  const gone = new AbortController();
  const cancel = () => inbox.cancel(decision.key, messageOf(signal?.reason)).catch((error) => gone.abort(error));
  if (signal?.aborted) await cancel();
  signal?.addEventListener("abort", cancel);
  try {
    for (const call = { id: randomUUID(), signal: gone.signal }; ;) {
      const receipt = await inbox.wait(decision, call, timeUp);
      if (timeUp?.aborted || !isOpenStatus(receipt.status)) return receipt;
    }
  } finally {
    signal?.removeEventListener("abort", cancel);
  }
}

/** Asks a form that the extension itself has built. Each call is a decision of its own. */
export async function askInProcess(
  inbox: Inbox,
  caller: Caller,
  form: Form,
  signal: AbortSignal,
  naming: Pick<Naming, "supersedes"> = {},
): Promise<Receipt> {
  signal.throwIfAborted();
  return waitInProcess(inbox, await inbox.ask(caller, requestFor(form, { ...naming, id: randomUUID() })), signal);
}
