import * as z from "zod";
import { fileEdit, fileWrite, hunksOf, readPresent } from "../../../effects/file-edits";
import type { Location } from "../../../effects/paths";
import type { FileEdit } from "../../../decisions/approvals/approval";
import { afterEdit, afterWrite, mixesLineEnds, withLf } from "./edit-result";

// Strict, because an argument that we do not know could change the result. Such a call is shown as it was sent.
const write = z.strictObject({ file_path: z.string(), content: z.string() });
const edit = z.strictObject({
  file_path: z.string(),
  old_string: z.string(),
  new_string: z.string(),
  replace_all: z.boolean().default(false),
});

/** What a call of Write or Edit would do to its file as that is now. For any other call there is nothing. */
export async function describeEdit(tool: string, input: unknown, location: Location): Promise<FileEdit | undefined> {
  const call =
    tool === "Write" ? write.safeParse(input).data : tool === "Edit" ? edit.safeParse(input).data : undefined;
  if (!call) return undefined;
  const { file_path: path } = call;
  const present = await readPresent(path, location);
  if ("content" in call) return fileWrite(path, present, afterWrite(present?.text ?? "", call.content), location);

  const unknown = (note: string) => fileEdit({ effect: "edit", path, note, marks: ["unknownEffect"] }, location);
  if (present?.what !== undefined) return unknown(`This edits ${present.what}.`);
  const before = present?.text ?? "";
  const after = afterEdit(before, { from: call.old_string, to: call.new_string, isEverywhere: call.replace_all });
  if (after === undefined)
    return unknown("The text to replace does not stand in the file exactly once as it was sent.");
  const isMixed = mixesLineEnds(before);
  const diff = isMixed ? hunksOf(withLf(before), withLf(after)) : hunksOf(before, after);
  if (diff === undefined) return unknown("It changes too much of the file to compare.");
  const note = isMixed ? "This file mixes CRLF and LF. The diff leaves line ends out, and some may change." : undefined;
  return fileEdit({ effect: present ? "edit" : "create", path, diff, note }, location);
}
