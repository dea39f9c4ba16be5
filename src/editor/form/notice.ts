import { typedText } from "../../decisions/answers/answer-rules";
import type { Entry } from "../../decisions/form";
import { describeEnding, wasTakenAway, type FinalDecision } from "../../decisions/lifecycle";
import { oneLine } from "../../base/visible-text";
import type { Notice } from "../../protocol/page-messages";
import { outcomeOf } from "../plain-text";

/** Tells what became of the form that was on screen, with `entries` entered in it. */
export function noticeOf(decision: FinalDecision, entries: Entry[], before: Notice | undefined): Notice {
  const { label } = decision.caller;
  if (decision.status === "declined") return { tone: "info", text: `Declined the last question from ${label}.` };
  if (decision.status === "answered") {
    const text = decision.collected ? `Sent to ${label}` : `Saved for ${label}, which is not waiting`;
    return { tone: "info", text: `${text}: ${oneLine(outcomeOf(decision), 80)}` };
  }
  const unsent = typedText(decision.form, entries);
  if (!wasTakenAway(decision)) return { tone: "info", text: `Discarded the last question from ${label}.`, unsent };
  const text = `The question that was here is closed. ${describeEnding(decision)}`;
  // An agent may withdraw several in a row, before the person has seen the first notice.
  return { tone: "warning", text, unsent: [before?.unsent, unsent].filter(Boolean).join("\n\n") || undefined };
}
