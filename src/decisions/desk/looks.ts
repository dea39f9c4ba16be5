import { isPermission } from "../form";
import type { Item } from "./desk";
import { standingOf, type Standing } from "./order";

const ICONS = {
  waiting: "bell-dot",
  "not waiting": "question",
  "put off": "bell-slash",
  "not collected": "check",
  closed: "close",
} as const satisfies Record<Standing, string>;

/** The names are those of the editor's own icons. */
export type RowIcon = (typeof ICONS)[Standing] | "shield" | "play-circle" | "edit";

/** The same icon in the inbox view and the palette. */
export function iconOf(item: Item): RowIcon {
  const standing = standingOf(item);
  return standing === "waiting" && isPermission(item.decision.form) ? "shield" : ICONS[standing];
}
