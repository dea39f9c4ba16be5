import { readFile, stat } from "node:fs/promises";
import { relative, resolve } from "node:path";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import * as z from "zod";
import { unlessMissing } from "../../../base/files";
import { contains } from "../../../base/paths";
import { asCode, fenced, oneLine } from "../../../base/visible-text";

const file_path = z.string();
const write = z.strictObject({ file_path, content: z.string() });
const edit = z.strictObject({
  file_path,
  old_string: z.string(),
  new_string: z.string(),
  replace_all: z.boolean().optional(),
});

const MAX_FILE_BYTES = 5_000_000;
const DIFF_LIMIT_MS = 1_000;

/** An edit as a diff against the file as it is now. Where we cannot tell what it would do, there is nothing. */
export async function describeEdit(
  tool: string,
  input: unknown,
  cwd: string,
): Promise<{ title: string; lines: string[] } | undefined> {
  const change =
    tool === "Write" ? write.safeParse(input).data : tool === "Edit" ? edit.safeParse(input).data : undefined;
  if (!change) return undefined;
  const path = resolve(cwd, change.file_path);
  const found = await stat(path).catch(unlessMissing(undefined));
  if (found && (!found.isFile() || found.size > MAX_FILE_BYTES)) return undefined;
  const before = found ? await readFile(path, "utf8") : "";
  const after = "content" in change ? change.content : edited(before, change);
  if (after === undefined) return undefined;

  const name = contains(cwd, path) ? relative(cwd, path) : path;
  const options = { timeout: DIFF_LIMIT_MS, headerOptions: FILE_HEADERS_ONLY };
  const patch = createTwoFilesPatch(found ? name : "/dev/null", name, before, after, undefined, undefined, options);
  if (patch === undefined) return undefined;
  return {
    title: `${found ? "Edit" : "Create"} ${asCode(oneLine(name, 100))}?`,
    lines: [fenced(patch, "diff"), `In ${asCode(cwd)}`],
  };
}

function edited(
  text: string,
  { old_string: old, new_string: replacement, replace_all: isEverywhere }: z.infer<typeof edit>,
) {
  if (old === "") return text === "" ? replacement : undefined;
  // Claude Code sends LF, and keeps a file's own line ends.
  const asInFile = (each: string) => (text.includes("\r\n") ? each.replace(/\r?\n/g, "\r\n") : each);
  const parts = text.split(asInFile(old));
  return parts.length === 2 || (isEverywhere && parts.length > 2) ? parts.join(asInFile(replacement)) : undefined;
}
