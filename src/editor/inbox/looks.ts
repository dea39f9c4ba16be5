import type { Item } from "../../decisions/desk/desk";
import { standingOf, type Standing } from "../../decisions/desk/order";
import { isPermission } from "../../decisions/form";

const ICONS: Record<Standing, string> = {
  waiting: "bell-dot",
  "not waiting": "question",
  "put off": "bell-slash",
  finished: "comment",
  "not collected": "check",
  closed: "close",
};

/** The same icon in the sidebar and the palette. */
export function iconOf(item: Item): string {
  const standing = standingOf(item);
  return standing === "waiting" && isPermission(item.decision.form) ? "shield" : ICONS[standing];
}
