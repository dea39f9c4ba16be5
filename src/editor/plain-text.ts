import { basename } from "node:path";
import { labelsOf } from "../decisions/form";
import type { Decision } from "../decisions/lifecycle";
import { oneLine } from "../base/visible-text";

/** For a quick pick or the status bar, which would draw `$(name)` as an icon. */
export function asLabel(text: string, maxLength = 200): string {
  return oneLine(text, maxLength).replaceAll("$(", "\\$(");
}

/** For a notification, which would turn `[text](command:…)` into a link. A hair space keeps it text. */
export function asNotification(text: string, maxLength = 600): string {
  return oneLine(text, maxLength).replaceAll("](", "]\u200A(");
}

export function whoAsks({ caller }: Decision): string {
  return caller.folder ? `${caller.label} in ${basename(caller.folder)}` : caller.label;
}

export function outcomeOf(decision: Decision): string {
  if (decision.status !== "answered") return decision.status;
  return decision.answers.map((answer) => labelsOf(decision.form.questions, answer).join(", ") || "none").join("; ");
}
