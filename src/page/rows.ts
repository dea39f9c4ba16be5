import { oneLine } from "../base/visible-text";
import { isAgent } from "../decisions/caller";
import type { Desk, Item, ProjectRun } from "../decisions/desk/desk";
import { groupsOf, type Group } from "../decisions/desk/groups";
import { iconOf } from "../decisions/desk/looks";
import { standingOf, standingWords } from "../decisions/desk/order";
import { askerOf, outcomeOf, rowTitleOf } from "../decisions/desk/wording";
import { hasSecret } from "../decisions/form";
import { canDiscard, canTakeBack, isOpen, isReplied, type Decision } from "../decisions/lifecycle";
import type { NotSent } from "../decisions/not-sent";
import { ROW_ACTIONS, type Row, type RowAction, type RowGroup } from "../protocol/page-messages";
import { shownNotSent, type Display } from "./screens";

const WHERE = { this: "this window", other: "", none: "closed" };

/** The inbox as a list. Away from the editor, it says nothing of a question that asks for a secret. */
export function rowGroupsOf(desk: Desk, display: Display): RowGroup[] {
  const groups = groupsOf(desk).map((group) => projectGroup(group, display));
  const notSent = desk.notSent().filter(({ staysAtDesk }) => display.hasEditor || !staysAtDesk);
  if (notSent.length === 0) return groups;
  const decisions = desk.items().map(({ decision }) => decision);
  const rows = notSent.toReversed().map((entry) => notSentRow(entry, decisions, display));
  return [...groups, { key: "not sent", name: "Not sent", note: "", actions: [], rows }];
}

function projectGroup({ project, items, runs }: Group, display: Display): RowGroup {
  const { hasEditor = false } = display;
  const rows = [...items.map((item) => decisionRow(item, display)), ...runs.map((run) => runRow(run, display))];
  const waiting = rows.filter(({ isWaiting }) => isWaiting).length;
  const where = hasEditor || project.window === "none" ? WHERE[project.window] : "";
  return {
    key: project.workspace,
    name: oneLine(project.name, 80),
    note: [waiting > 0 && `${waiting} waiting`, where].filter(Boolean).join(" · "),
    actions: actionsOf({ goToWindow: hasEditor && project.window !== "this" && project.uri !== undefined }),
    rows,
  };
}

function decisionRow(item: Item, { hasEditor = false, hasTerminals }: Display): Row {
  const { decision, project } = item;
  const { agent, place, checkout, tag } = askerOf(decision);
  const isHidden = !hasEditor && hasSecret(decision.form);
  const who = [place && place !== project.name ? `${agent} in ${place}` : agent, checkout, tag];
  const standing = [standingWords(item), isReplied(decision) && !isHidden && outcomeOf(decision)];
  return {
    key: decision.key,
    icon: iconOf(item),
    title: isHidden ? "A secret is asked for. Answer it in the editor." : oneLine(rowTitleOf(decision), 200),
    who: oneLine(who.filter(Boolean).join(" · "), 120),
    standing: oneLine(standing.filter(Boolean).join(": "), 100),
    isWaiting: standingOf(item) === "waiting",
    since: decision.createdAt,
    // On a phone a slip of the thumb would hit the others, and the decision's own screen has them.
    actions: actionsOf({
      open: !isHidden,
      showTerminal: hasTerminals && isAgent(decision.caller),
      takeBack: hasEditor && canTakeBack(decision),
      archive: hasEditor && !isOpen(decision),
      discard: hasEditor && canDiscard(decision),
    }),
  };
}

function runRow({ id, title, doing, startedAt }: ProjectRun, { hasEditor = false }: Display): Row {
  const row = { key: id, title: oneLine(title, 200), standing: oneLine(doing, 100), since: startedAt };
  return {
    ...row,
    icon: "play-circle",
    who: "Codex",
    isWaiting: false,
    actions: actionsOf({ open: hasEditor, stop: true }),
  };
}

function notSentRow(entry: NotSent, decisions: Decision[], display: Display): Row {
  const notSent = shownNotSent(entry, decisions, display);
  return {
    key: entry.id,
    icon: "edit",
    title: oneLine(notSent.text, 200) || "An image",
    who: oneLine(`For “${entry.question}”`, 220),
    standing: oneLine(entry.asker, 100),
    isWaiting: false,
    since: entry.keptAt,
    actions: [],
    notSent,
  };
}

function actionsOf(offered: Partial<Record<RowAction, boolean>>): RowAction[] {
  return ROW_ACTIONS.filter((action) => offered[action]);
}
