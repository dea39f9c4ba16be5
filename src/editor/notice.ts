import { typedText } from "../decisions/answer-rules";
import type { Entry } from "../decisions/form";
import { describeEnding, type FinalDecision } from "../decisions/lifecycle";
import { oneLine } from "../decisions/visible-text";
import type { Notice } from "./messages";
import { outcomeOf } from "./plain-text";

/** Tells what became of the form that was on screen, with `entries` entered in it. */
export function noticeOf(decision: FinalDecision, entries: Entry[]): Notice {
  const { label } = decision.caller;
  if (decision.status === "declined") return { tone: "info", text: `Declined the last question from ${label}.` };
  if (decision.status === "answered") {
    const text = decision.collected ? `Sent to ${label}` : `Saved for ${label}, which is not waiting`;
    return { tone: "info", text: `${text}: ${oneLine(outcomeOf(decision), 80)}` };
  }
  const text = `The question that was here is closed. ${describeEnding(decision)}`;
  return { tone: "warning", text, unsent: typedText(decision.form, entries) };
}
