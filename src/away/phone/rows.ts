import { oneLine } from "../../base/visible-text";
import type { Desk, Item, ProjectRun } from "../../decisions/desk/desk";
import { groupsOf, projectName } from "../../decisions/desk/groups";
import { standingOf, standingWords } from "../../decisions/desk/order";
import { whoExactly } from "../../decisions/desk/wording";
import { isPermission, titleOf } from "../../decisions/form";
import type { Row, RowGroup } from "../../protocol/phone-messages";
import { staysAtDesk } from "../secret-questions";

/** The inbox, in the order of the sidebar. */
export function rowGroupsOf(desk: Desk): RowGroup[] {
  return groupsOf(desk).map(({ project, items, runs }) => ({
    project: oneLine(projectName(project), 80),
    rows: [...items.map(decisionRow), ...runs.map(runRow)],
  }));
}

function decisionRow(item: Item): Row {
  const { decision } = item;
  const isSecret = staysAtDesk(decision);
  return {
    key: decision.key,
    kind: isSecret ? "secret" : isPermission(decision.form) ? "permission" : "decision",
    title: isSecret ? "A secret is asked for. Answer it in the editor." : oneLine(titleOf(decision.form), 200),
    who: oneLine(whoExactly(decision), 120),
    standing: standingWords(item),
    isWaiting: standingOf(item) === "waiting",
    since: decision.createdAt,
  };
}

function runRow({ id, title, doing, startedAt }: ProjectRun): Row {
  const row = { key: id, title: oneLine(title, 200), since: startedAt };
  return { ...row, kind: "run", who: "Codex", standing: oneLine(doing, 100), isWaiting: false };
}
