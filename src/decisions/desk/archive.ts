import type { FinalDecision } from "../lifecycle";
import type { Project } from "./desk";

export interface Past {
  decision: FinalDecision;
  project: Project;
  /** Deletes the record and its images for good. */
  delete(): Promise<void>;
}

/** All that a view knows of the decisions that have left the desk, in every project. */
export interface Archive {
  newestFirst(): AsyncGenerator<Past>;
  /** Keeps the replies that nobody has collected. */
  clear(scope: "this project" | "all"): Promise<void>;
  readImage(path: string): Promise<Buffer | undefined>;
}
