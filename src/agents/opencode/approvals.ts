import { resolve } from "node:path";
import * as z from "zod";
import { ALLOW_ONCE, approvalOf } from "../../decisions/approvals/approval";
import type { Approval, ApprovalParts, Argument, Mark, Offer } from "../../decisions/approvals/approval";
import { argumentsAt, withPathsMarked } from "../../effects/arguments";
import { describeCommand, marksOfPrefix, unparsedCommand } from "../../effects/command";
import { fileWrite, readPresent } from "../../effects/file-edits";
import { aboutPath, type Location } from "../../effects/paths";
import { withReason } from "../../effects/reason";
import { describeEdit, type PlannedEdit } from "./edits";
import type { Permission, ToolCall } from "./version";

export const ALWAYS = "always";

/** The name of the shell's tool and of its permission, in version 1 and in version 2. */
const SHELLS = ["bash", "shell"];
const OUTSIDE = "external_directory";
/** The tool that runs a script, which can call any other. */
const SCRIPT = "execute";

// Strict, because an argument that we do not know could change the result. Such a call is shown as it was sent.
const write = z.union([
  z.strictObject({ path: z.string(), content: z.string() }),
  z.strictObject({ filePath: z.string(), content: z.string() }),
]);

/** What is known about a request besides itself. */
export interface Circumstances {
  location: Location;
  call: ToolCall | undefined;
  edits: PlannedEdit[];
  /** What the model said before it asked. */
  words: string;
  subagent: string | undefined;
  savesRules: boolean;
  /** The same session waits for other permissions too. */
  hasOthers: boolean;
}

export async function approvalFor(request: Permission, known: Circumstances): Promise<Approval> {
  const parts = await describeRequest(request, known);
  const approval = approvalOf({
    ...parts,
    subagent: known.subagent,
    marks: [...new Set([...(parts.marks ?? []), ...(request.name === OUTSIDE ? (["outsideProject"] as const) : [])])],
    notes: [
      ...notesOn(request),
      ...(known.hasOthers ? ["If you deny this, OpenCode also denies the others that wait with it."] : []),
    ],
    offers: [ALLOW_ONCE, ...(request.always.length > 0 ? [ruleOffer(request, known)] : [])],
  });
  return withReason(approval, known.words, approval.action.type === "command" ? "description" : undefined);
}

/** A permission is only a gate on the way of a call, so the card shows the call that goes on once it is allowed. */
async function describeRequest(request: Permission, { call, edits, location }: Circumstances): Promise<ApprovalParts> {
  const { folder } = location;
  if (!call || call.tool === SCRIPT) {
    const { name, patterns, metadata } = request;
    const sent = { ...(patterns.join() !== "*" && { for: patterns.join("\n") }), ...metadata, ...call?.input };
    return { action: { type: "tool", name }, arguments: withPathsMarked(argumentsOf(sent), location) };
  }
  const { tool, input } = call;
  const { command, workdir = ".", ...others } = input;
  if (SHELLS.includes(tool) && typeof command === "string" && typeof workdir === "string") {
    const where = { ...location, folder: resolve(folder, workdir) };
    // On Windows the shell is usually PowerShell.
    const action = process.platform === "win32" ? unparsedCommand(command) : describeCommand(command, where);
    return { action, folder: where.folder, marks: aboutPath(".", where).marks, arguments: argumentsOf(others) };
  }
  const files = await describeFiles(call, edits, location);
  if (files.length > 0) return { action: { type: "edits", files, request: argumentsOf(input) }, folder };
  return { action: { type: "tool", name: tool }, arguments: withPathsMarked(argumentsOf(input), location) };
}

async function describeFiles({ tool, input }: ToolCall, edits: PlannedEdit[], location: Location) {
  const written = tool === "write" ? write.safeParse(input).data : undefined;
  if (!written) return Promise.all(edits.map((edit) => describeEdit(edit, location)));
  const path = "path" in written ? written.path : written.filePath;
  const present = await readPresent(path, location);
  const keepsMark = present?.text?.startsWith("\uFEFF") && !written.content.startsWith("\uFEFF");
  return [fileWrite(path, present, (keepsMark ? "\uFEFF" : "") + written.content, location)];
}

function argumentsOf(sent: object): Argument[] {
  return argumentsAt(JSON.stringify(sent), []);
}

function notesOn({ name, patterns }: Permission): string[] {
  if (name === OUTSIDE) return [`OpenCode asks because this reaches ${patterns.join(" and ")}.`];
  return name === "doom_loop" ? ["OpenCode asks because the agent keeps repeating this same call."] : [];
}

function ruleOffer({ name, always }: Permission, { savesRules, location }: Circumstances): Offer {
  const patterns = [...new Set(always)].join(" and ");
  const some = SHELLS.includes(name) ? patterns : name === OUTSIDE ? `access to ${patterns}` : `${name} of ${patterns}`;
  const what = always.includes("*") ? `every use of ${name}` : some;
  const marksOf = (pattern: string): Mark[] => {
    const start = pattern.replace(/\*.*/s, "");
    if (SHELLS.includes(name)) return marksOfPrefix(start.split(/\s+/).filter(Boolean));
    return name === OUTSIDE ? aboutPath(start, location).marks : [];
  };
  const offer = { value: ALWAYS, marks: [...new Set(always.flatMap(marksOf))] };
  if (savesRules)
    return { ...offer, effect: "always", label: `Always allow ${what}`, description: "Saved for this project." };
  const description = "Not saved. It holds for every session in this terminal.";
  return { ...offer, effect: "session", label: `Allow ${what}, until OpenCode restarts`, description };
}
