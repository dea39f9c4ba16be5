import type { Desk, Item, Project, ProjectRun } from "./desk";
import { byUrgency } from "./order";

export interface Group {
  project: Project;
  items: Item[];
  runs: ProjectRun[];
}

/** The desk by project. The project with the most pressing decision comes first, as that decision does in it. */
export function groupsOf(desk: Pick<Desk, "items" | "runs">): Group[] {
  const groups = new Map<string, Group>();
  const groupOf = (project: Project) => {
    const group = groups.get(project.workspace) ?? { project, items: [], runs: [] };
    groups.set(project.workspace, group);
    return group;
  };
  for (const item of byUrgency(desk.items())) groupOf(item.project).items.push(item);
  for (const run of desk.runs()) groupOf(run.project).runs.push(run);
  return [...groups.values()];
}

export function projectName({ name, window }: Project): string {
  return window === "none" ? `${name} (closed)` : name;
}
