import { age } from "../../src/base/visible-text";
import type { Row, RowGroup } from "../../src/protocol/phone-messages";
import { element } from "./dom";

interface Actions {
  open(key: string): void;
  stop(key: string): void;
}

export function inboxList(groups: RowGroup[], actions: Actions): HTMLElement[] {
  if (groups.length === 0) return [element("p", { className: "welcome hint" }, "Nothing is waiting for you.")];
  return groups.flatMap(({ project, rows }) => [
    element("h2", {}, project),
    element("ul", {}, ...rows.map((row) => element("li", {}, rowView(row, actions)))),
  ]);
}

function rowView({ key, kind, title, who, standing, isWaiting, since }: Row, actions: Actions): HTMLElement {
  const state = `${kind === "permission" ? "permission request · " : ""}${standing} · ${age(Date.now() - since)}`;
  const lines = [
    element("span", { className: "title", dir: "auto" }, title),
    element("span", { className: "description" }, who),
    element("span", { className: `description waiting ${isWaiting ? "yes" : "no"}` }, state),
  ];
  if (kind === "decision" || kind === "permission")
    return element("button", { className: "inbox-row", onclick: () => actions.open(key) }, ...lines);
  const onclick = () => confirm(`Stop “${title}”?`) && actions.stop(key);
  const stop = kind === "run" && element("button", { className: "link", onclick }, "Stop");
  return element("div", { className: "inbox-row" }, ...lines, stop);
}
