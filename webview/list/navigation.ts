import type { Row, RowGroup } from "../../src/protocol/page-content";

/** A line of the tree that can have the focus: a group's heading, or one of its rows. */
export interface Line {
  key: string;
  group: RowGroup;
  row?: Row;
}

const PAGE = 8;

export function linesOf(groups: RowGroup[], folded: string[]): Line[] {
  return groups.flatMap((group) => [
    { key: group.key, group },
    ...(folded.includes(group.key) ? [] : group.rows.map((row) => ({ key: row.key, group, row }))),
  ]);
}

/** What a key does in the tree, as in the editor's own: it goes to a line, or opens or folds the present one. */
export function moveFor(key: string, lines: Line[], at: number, isFolded: boolean): number | "activate" | undefined {
  const line = lines[at];
  const to = (index: number) => Math.max(0, Math.min(index, lines.length - 1));
  const steps: Record<string, number> = {
    ArrowDown: 1,
    ArrowUp: -1,
    PageDown: PAGE,
    PageUp: -PAGE,
    Home: -Infinity,
    End: Infinity,
  };
  if (Object.hasOwn(steps, key)) return to(at + (steps[key] ?? 0));
  if (!line) return undefined;
  if (key === "Enter" || key === " ") return "activate";
  if (key === "ArrowLeft")
    return line.row ? lines.findIndex((each) => each.group === line.group) : isFolded ? at : "activate";
  if (key === "ArrowRight") return line.row ? at : isFolded ? "activate" : to(at + 1);
  return undefined;
}
