import type { Answer } from "./form";
import type { Decision } from "./lifecycle";

/** What a caller gets back. The field names are public API. */
export type Receipt = {
  ok: true;
  decision_id: string;
  scope_digest: string;
  status: Decision["status"];
  answer?: string | string[];
  answers?: Answer[];
  custom?: true;
  note?: string;
  images?: { path: string; mime_type: string }[];
  superseded_by?: string;
  reason?: string;
  hint?: string;
  replayed?: true;
  via?: "client_form";
};

const KEEP_WAITING = "Do work that does not depend on it, or call await_decision; do not ask again.";

const HINTS = {
  pending: `No answer yet, so there is no consent. ${KEEP_WAITING}`,
  dismissed: `The user put this off and can still answer, so there is no consent. ${KEEP_WAITING}`,
  chat: "The user wants to answer in chat, so there is no consent yet. Ask once there, and call withdraw_decision when they have answered.",
  declined: "The user declined, so there is no consent. Do not go ahead or ask again; follow the note if there is one.",
  superseded: "A newer decision replaced this one, so there is no consent. Await the newer one.",
  cancelled: "This ended without an answer, so there is no consent. If you still need the decision, ask once in chat.",
};

export function receiptOf(decision: Decision): Receipt {
  const { id, scopeDigest, status } = decision;
  return { ok: true, decision_id: id, scope_digest: scopeDigest, status, ...outcomeOf(decision) };
}

function outcomeOf(decision: Decision): Partial<Receipt> {
  switch (decision.status) {
    case "pending":
      return { hint: HINTS.pending };
    case "dismissed":
      return { hint: decision.dismissals.at(-1)?.via === "chat" ? HINTS.chat : HINTS.dismissed };
    case "declined":
      return { ...(decision.note !== undefined && { note: decision.note }), hint: HINTS.declined };
    case "superseded":
      return { superseded_by: decision.by, hint: HINTS.superseded };
    case "cancelled":
      return { reason: decision.reason, hint: HINTS.cancelled };
    case "answered": {
      const images = decision.images.map(({ path, mimeType }) => ({ path, mime_type: mimeType }));
      return { ...answerFields(decision.form.listed, decision.answers), ...(images.length > 0 && { images }) };
    }
  }
}

function answerFields(listed: boolean, answers: Answer[]): Partial<Receipt> {
  if (listed || !answers[0]) return { answers };
  const { id: _, ...fields } = answers[0];
  return fields;
}
