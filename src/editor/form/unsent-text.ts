import * as vscode from "vscode";
import { oneLine } from "../../base/visible-text";
import type { Item } from "../../decisions/desk/desk";
import { titleOf } from "../../decisions/form";
import { describeEnding, isOpen, wasTakenAway } from "../../decisions/lifecycle";
import { unsentText } from "../../page/notice";
import { showBesidePanel } from "../columns";
import { offer } from "../report";

/** For a decision that ended while its form was not on screen: its draft is gone, so the person is offered the text. */
export function offerUnsentText(item: Item): void {
  const { decision } = item;
  const content = unsentText(item);
  if (content === undefined || isOpen(decision)) return;
  const title = oneLine(titleOf(decision.form), 80);
  const ending = wasTakenAway(decision) ? `is closed. ${describeEnding(decision)}` : "is discarded.";
  offerText(`“${title}” ${ending}`, content);
}

export function offerText(why: string, content: string): void {
  offer(`${why} What you had typed was not sent.`, "Show Text", async () =>
    showBesidePanel((await vscode.workspace.openTextDocument({ content })).uri),
  );
}
