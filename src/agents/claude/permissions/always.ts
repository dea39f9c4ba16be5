import * as z from "zod";
import type { Prompt } from "../../../bridge/hooks/hook-session";

const WHERE = {
  session: "Not saved: it holds until this session ends.",
  localSettings: "Saved in this project's `.claude/settings.local.json`.",
  projectSettings: "Saved in this project's `.claude/settings.json`, which others share.",
  userSettings: "Saved in your own `settings.json`, for every project.",
};
const destination = z.enum(["session", "localSettings", "projectSettings", "userSettings"]);

// Strict, because what we cannot spell out we do not offer.
const suggestion = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("addRules"),
    rules: z.array(z.strictObject({ toolName: z.string(), ruleContent: z.string().optional() })).min(1),
    behavior: z.literal("allow"),
    destination,
  }),
  z.strictObject({ type: z.literal("addDirectories"), directories: z.array(z.string()).min(1), destination }),
  z.strictObject({ type: z.literal("setMode"), mode: z.literal("acceptEdits"), destination }),
]);

/** Claude Code's own "always" rules. Each allows this call too. */
export function alwaysOffers(suggestions: unknown[]): Prompt["offers"] {
  return suggestions
    .flatMap((each) => suggestion.safeParse(each).data ?? [])
    .map((each) => ({
      label:
        each.destination === "session" ? `Allow ${whatOf(each)}, for this session` : `Always allow ${whatOf(each)}`,
      description: WHERE[each.destination],
      decision: () => ({ behavior: "allow", updatedPermissions: [each] }),
    }));
}

function whatOf(each: z.infer<typeof suggestion>): string {
  switch (each.type) {
    case "addRules": {
      const rules = each.rules.map(({ toolName, ruleContent }) =>
        ruleContent ? `${toolName}(${ruleContent})` : `every use of ${toolName}`,
      );
      return rules.join(" and ");
    }
    case "addDirectories":
      return `access to ${each.directories.join(" and ")}`;
    case "setMode":
      return "edits in this project";
  }
}
