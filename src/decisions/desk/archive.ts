import type { FinalDecision } from "../lifecycle";
import type { Project } from "./desk";

/** Permission prompts are routine, and are kept apart so that they bury nothing. */
export type Shelf = "history" | "routine";
export const SHELVES: Shelf[] = ["history", "routine"];

export interface Past {
  decision: FinalDecision;
  project: Project;
}

/** All that a view knows of the decisions that have left the desk, in every project. */
export interface Archive {
  newestFirst(shelves?: Shelf[]): AsyncGenerator<Past>;
  readImage(path: string): Promise<Buffer | undefined>;
}
