import * as vscode from "vscode";
import { typedText } from "../../decisions/answers/answer-rules";
import { titleOf, type Entry } from "../../decisions/form";
import { describeEnding, type FinalDecision } from "../../decisions/lifecycle";
import { oneLine } from "../../base/visible-text";
import { showBesidePanel } from "../columns";
import { offer } from "../report";

/** For a decision that ended while its form was not on screen: its draft is gone, so the person is offered the text. */
export function offerUnsentText(decision: FinalDecision, entries: Entry[]): void {
  const content = typedText(decision.form, entries);
  if (content === undefined) return;
  const title = oneLine(titleOf(decision.form), 80);
  offer(`“${title}” is closed. ${describeEnding(decision)} What you had typed was not sent.`, "Show Text", async () =>
    showBesidePanel((await vscode.workspace.openTextDocument({ content })).uri),
  );
}
