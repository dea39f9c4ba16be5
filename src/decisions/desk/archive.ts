import type { FinalDecision } from "../lifecycle";
import type { Project } from "./desk";

/** Permission prompts and finished turns are routine, and are kept apart so that they bury nothing. */
export type Shelf = "history" | "routine";
export const SHELVES: Shelf[] = ["history", "routine"];

export interface Past {
  decision: FinalDecision;
  project: Project;
  /** Deletes the record and its images for good. */
  delete(): Promise<void>;
}

/** All that a view knows of the decisions that have left the desk, in every project. */
export interface Archive {
  newestFirst(shelves?: Shelf[]): AsyncGenerator<Past>;
  /** Keeps the replies that nobody has collected. Resolves with the projects that it cleared. */
  clear(scope: "this project" | "all"): Promise<Project[]>;
  readImage(path: string): Promise<Buffer | undefined>;
}
