import type { FromPage, Outcome } from "../src/protocol/page-messages";
import { Outbox, type DraftRequest } from "./outbox";
import { current, keyOf, update } from "./state";
import { NO_REPLY, type Transport } from "./transport";

/** A little longer than the host waits for the hub, so that its own word comes first. An image takes its time. */
const DEADLINE_MS = { usual: 7_000, attach: 120_000 };

const REPLIES: FromPage["type"][] = ["submit", "decline", "handOver"];
/** The page says these by itself, so the person need not hear that one has failed. */
const UNASKED: FromPage["type"][] = ["ready", "presence"];

/** A browser that is not paired has none. */
let transport: Transport | undefined;
let outbox: Outbox;

export function connect(to: Transport, storage?: ConstructorParameters<typeof Outbox>[1]): Outbox {
  transport = to;
  return (outbox = new Outbox(request, storage));
}

/** For the places that do not wait for the outcome. */
export function send(message: FromPage): void {
  void perform(message);
}

/** Sends what the person has done, and tells them if it fails. While it is under way, a second press does nothing. */
export async function perform(message: FromPage): Promise<void> {
  const key = "key" in message && message.type !== "resume" ? message.key : undefined;
  if (key !== undefined && current().sending.includes(key)) return;
  const pending = request(message);
  if (key !== undefined) update({ sending: [...current().sending, key], problem: undefined });
  const outcome = await pending;
  if (key !== undefined) update({ sending: current().sending.filter((each) => each !== key) });
  if (outcome.status === "done" || UNASKED.includes(message.type)) return;
  const isReply = REPLIES.includes(message.type);
  const { screen } = current();
  // The form has gone meanwhile, and what has taken its place says how it ended.
  if (isReply && outcome.status === "unknown" && (screen.kind !== "form" || keyOf(screen) !== key)) return;
  update({ problem: `${isReply && outcome.status === "failed" ? "Nothing was sent. " : ""}${outcome.reason}` });
}

export function saveDraft(message: DraftRequest): Promise<Outcome> {
  return outbox.put(message);
}

function request(message: FromPage): Promise<Outcome> {
  const deadline = AbortSignal.timeout(DEADLINE_MS[message.type === "attach" ? "attach" : "usual"]);
  return transport?.request(message, deadline) ?? Promise.resolve(NO_REPLY);
}
