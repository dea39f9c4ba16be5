import { join } from "node:path";
import { listFolder } from "../base/files";

/** Each unfinished Codex job has a folder here, so a window can tell that it has any without loading their code. */
export function unfinishedJobsPath(workspacePath: string): string {
  return join(workspacePath, "work");
}

export async function hasUnfinishedJobs(workspacePath: string): Promise<boolean> {
  return (await listFolder(unfinishedJobsPath(workspacePath))).length > 0;
}
