import * as vscode from "vscode";
import { oneLine } from "../../base/visible-text";
import { isAgent } from "../../decisions/caller";
import type { Item, ProjectRun } from "../../decisions/desk/desk";
import { groupsOf, type Group } from "../../decisions/desk/groups";
import { standingOf, standingWords } from "../../decisions/desk/order";
import { askerOf, outcomeOf, whoExactly } from "../../decisions/desk/wording";
import { titleOf } from "../../decisions/form";
import { canDiscard, canTakeBack, isOpen, isReplied } from "../../decisions/lifecycle";
import { openItem, type InboxParts } from "./inbox-actions";
import { iconOf } from "./looks";
import { goToWindow } from "./other-windows";
import { showTerminalOf } from "./terminals";

export type RowAction = "open" | "takeBack" | "archive" | "discard" | "showTerminal" | "stop" | "goToWindow";

/** A row of the sidebar, with what can be done there. Its `contextValue` lists that for the menus. */
export class Row extends vscode.TreeItem {
  readonly #actions: Partial<Record<RowAction, () => Promise<unknown>>>;

  constructor(
    looks: vscode.TreeItem & { id: string; label: string },
    actions: Partial<Record<RowAction, false | (() => Promise<unknown>)>>,
    readonly children: Row[] = [],
  ) {
    super(looks.label, children.length > 0 ? vscode.TreeItemCollapsibleState.Expanded : undefined);
    Object.assign(this, looks);
    this.#actions = Object.fromEntries(Object.entries(actions).filter(([, act]) => act));
    this.contextValue = Object.keys(this.#actions).join(" ");
    if (actions.open) this.command = { title: "Open", command: "askUser.inbox.open", arguments: [this] };
  }

  async run(action: RowAction): Promise<void> {
    await this.#actions[action]?.();
  }
}

export function rowsOf(parts: InboxParts): Row[] {
  return groupsOf(parts.desk).map((group) => projectRow(group, parts));
}

function projectRow({ project, items, runs }: Group, parts: InboxParts): Row {
  const waiting = items.filter((item) => standingOf(item) === "waiting").length;
  const where = { this: "this window", other: "", none: "closed" }[project.window];
  return new Row(
    {
      id: project.workspace,
      label: oneLine(project.name, 100),
      description: [waiting > 0 && `${waiting} waiting`, where].filter(Boolean).join(" · "),
    },
    { goToWindow: project.window !== "this" && project.uri !== undefined && (() => goToWindow(project)) },
    [...items.map((item) => itemRow(item, parts)), ...runs.map((run) => runRow(run, parts))],
  );
}

function itemRow(item: Item, parts: InboxParts): Row {
  const { decision } = item;
  const { key, caller, form } = decision;
  const { agent, place, checkout, tag } = askerOf(decision);
  const label = oneLine(titleOf(form), 200);
  const standing = standingWords(item);
  const color = standingOf(item) === "waiting" ? new vscode.ThemeColor("list.warningForeground") : undefined;
  const facts = [whoExactly(decision), standing, isReplied(decision) ? outcomeOf(decision) : ""].filter(Boolean);
  return new Row(
    {
      id: key,
      label,
      description: oneLine(
        [place && place !== item.project.name ? `${agent} in ${place}` : agent, checkout, tag, standing]
          .filter(Boolean)
          .join(" · "),
        300,
      ),
      tooltip: [label, ...facts.map((fact) => oneLine(fact, 300))].join("\n"),
      iconPath: new vscode.ThemeIcon(iconOf(item), color),
    },
    {
      open: () => openItem(parts, item),
      takeBack: canTakeBack(decision) && (() => parts.views.takeBack(key)),
      archive: !isOpen(decision) && (() => parts.desk.act({ type: "archive", key })),
      discard: canDiscard(decision) && (() => parts.desk.act({ type: "discard", key })),
      showTerminal: isAgent(caller) && (() => showTerminalOf(item, parts.window)),
    },
  );
}

function runRow(run: ProjectRun, { desk, showTranscript }: InboxParts): Row {
  const label = oneLine(run.title, 200);
  return new Row(
    { id: run.id, label, description: oneLine(run.doing, 100), iconPath: new vscode.ThemeIcon("play-circle") },
    { open: () => showTranscript(run), stop: () => desk.act({ type: "stopRun", key: run.id }) },
  );
}
