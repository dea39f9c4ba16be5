import { join } from "node:path";
import { nameFor } from "../base/digest";
import { listFolder, readIfPresent, replaceFile } from "../base/files";
import { decode, encode } from "../base/versioned";

const LABEL_VERSION = 1;

/** Says whose a journal is, for when no window has its folder open. */
export interface WorkspaceLabel {
  workspace: string;
  name: string;
  uri?: string;
}

/** `identity` is what makes a workspace the same next time: its folder or workspace file. */
export function locate(storagePath: string, identity: string): { workspace: string; path: string } {
  // Two editors on one folder have separate storage, so they are separate workspaces.
  return { workspace: nameFor(storagePath, identity), path: join(storagePath, "workspaces", nameFor(identity)) };
}

export async function workspacePaths(storagePath: string): Promise<string[]> {
  const folder = join(storagePath, "workspaces");
  return (await listFolder(folder)).filter((name) => /^[0-9a-f]{32}$/.test(name)).map((name) => join(folder, name));
}

export async function hasLiveDecisions(path: string): Promise<boolean> {
  return (await listFolder(join(path, "live"))).some((file) => file.endsWith(".json"));
}

export async function writeLabel(path: string, { workspace, name, uri }: WorkspaceLabel): Promise<void> {
  const [file, text] = [join(path, "label.json"), encode(LABEL_VERSION, { workspace, name, uri })];
  if (text !== (await readIfPresent(file))) await replaceFile(file, text, { durable: false });
}

/** A journal that only release 1 has written has none. */
export async function readLabel(path: string): Promise<WorkspaceLabel | undefined> {
  const { labelRecord } = await import("./records");
  const label = decode(LABEL_VERSION, labelRecord, (await readIfPresent(join(path, "label.json"))) ?? "");
  return typeof label === "string" ? undefined : label;
}
