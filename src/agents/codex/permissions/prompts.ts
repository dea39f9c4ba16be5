import { resolve } from "node:path";
import * as z from "zod";
import { asCode, fenced, oneLine } from "../../../base/visible-text";
import type { Prompt } from "../../../bridge/hooks/hook-session";
import { argumentLines, commandLines, commandTitle, describeTool } from "../../../bridge/hooks/tool-context";
import { circumstancesOf } from "./rollout";

const request = z.object({
  cwd: z.string(),
  transcript_path: z.string(),
  tool_name: z.string(),
  tool_input: z.record(z.string(), z.unknown()),
});

export async function promptFor(event: unknown): Promise<Prompt | undefined> {
  const { cwd, transcript_path: rollout, tool_name: tool, tool_input: input } = request.parse(event);
  const { command, ...rest } = input;
  const { reviewer, workdir } = await circumstancesOf(rollout, command);
  // The hook runs before Codex's own reviewer, which is there so that the person is not asked.
  if (reviewer !== "user") return undefined;

  // A hook cannot give Codex an "always".
  const offers = [{ label: "Allow once", decision: () => ({ behavior: "allow" }) }];
  const prompt = (title: string, lines: string[]): Prompt => ({
    kind: "tool",
    title,
    context: lines.join("\n\n"),
    offers,
  });
  if (tool === "Bash" && typeof command === "string") {
    const unsure =
      workdir === undefined ? ["That is the session's folder. Codex did not say if it picked another."] : [];
    return prompt(commandTitle(command), [
      ...commandLines(command, resolve(cwd, workdir ?? ".")),
      ...unsure,
      ...argumentLines(rest),
    ]);
  }
  if (tool === "apply_patch" && typeof command === "string") {
    const files = Array.from(command.matchAll(/^\*\*\* (?:Add|Update|Delete) File: (.+)/gm), ([, file = ""]) => file);
    const title = `Change ${asCode(oneLine(files.join(", "), 100) || "files")}?`;
    return prompt(title, [fenced(command, "diff"), `In ${asCode(cwd)}`, ...argumentLines(rest)]);
  }
  const { title, lines } = describeTool(tool, input);
  return prompt(title, lines);
}
