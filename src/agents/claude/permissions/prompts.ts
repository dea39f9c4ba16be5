import * as z from "zod";
import type { Prompt } from "../../../bridge/hooks/hook-session";
import { argumentLines, commandLines, commandTitle, describeTool } from "../../../bridge/hooks/tool-context";
import { alwaysOffers } from "./always";
import { describeEdit } from "./edits";

export const request = z.object({
  cwd: z.string(),
  transcript_path: z.string().optional(),
  /** Set when a subagent asks. */
  agent_id: z.string().optional(),
  tool_name: z.string(),
  tool_input: z.record(z.string(), z.unknown()),
  permission_suggestions: z.array(z.unknown()).nullish(),
});
export type Request = z.infer<typeof request>;

export async function promptFor(asked: Request): Promise<Prompt | undefined> {
  if (asked.tool_name === "ExitPlanMode") return planPrompt(asked.tool_input);
  const { title, lines } = await describe(asked);
  const once = { label: "Allow once", decision: () => ({ behavior: "allow" }) };
  return {
    kind: "tool",
    title,
    context: lines.join("\n\n"),
    offers: [once, ...alwaysOffers(asked.permission_suggestions ?? [])],
  };
}

async function describe({
  tool_name: tool,
  tool_input: input,
  cwd,
}: Request): Promise<{ title: string; lines: string[] }> {
  const { command, ...rest } = input;
  if ((tool === "Bash" || tool === "PowerShell") && typeof command === "string") {
    return { title: commandTitle(command), lines: [...commandLines(command, cwd), ...argumentLines(rest)] };
  }
  return (await describeEdit(tool, input, cwd)) ?? describeTool(tool, input);
}

function planPrompt(input: Request["tool_input"]): Prompt | undefined {
  const { plan, planFilePath: _, ...rest } = input;
  // Anything more in the input would be approved with the plan, unseen.
  if (typeof plan !== "string" || plan.trim() === "" || Object.keys(rest).length > 0) return undefined;
  const approve = (label: string, description: string, mode: string) => ({
    label,
    description,
    decision: (remarks: string | undefined) => ({
      behavior: "allow",
      // A bare allow is ignored. An allow has no message, but the model reads the plan as it is approved.
      updatedInput: { ...input, plan: remarks ? `${plan}\n\n## The user's remarks on this plan\n\n${remarks}` : plan },
      updatedPermissions: [{ type: "setMode", mode, destination: "session" }],
    }),
  });
  return {
    kind: "plan",
    title: "Start on this plan?",
    context: plan,
    offers: [
      approve("Approve, and ask before edits", "Each edit and command still needs your permission.", "default"),
      approve(
        "Approve, and accept edits",
        "Edits in this project go ahead without asking, for this session.",
        "acceptEdits",
      ),
    ],
  };
}
