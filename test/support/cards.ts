import { describeCommand } from "../../src/effects/command";
import { ALLOW_ONCE, approvalOf } from "../../src/decisions/approvals/approval";
import { approvalMarkdown } from "../../src/decisions/approvals/approval-text";
import { runCli } from "./real-agents";
import { arrival } from "./window";

export const FIVE_STEPS =
  "npm run lint && npm test && git fetch origin && git reset --hard HEAD~3 && git push --force origin main";

export function commandForm(command, project = "/project") {
  const action = describeCommand(command, { project, folder: project });
  return { kind: "approval", approval: approvalOf({ action, folder: project, offers: [ALLOW_ONCE] }) };
}

/** Resolves with the approval that shows this text, once its agent waits for it. */
export function cardWith(inbox, text, ...besides) {
  const shows = (form) => form.kind === "approval" && approvalMarkdown(form.approval).includes(text);
  return arrival(inbox, ({ key, form }) => shows(form) && inbox.isWaitedFor(key) && !besides.includes(key));
}

export function ruleFor(ruleContent, toolName = "Bash") {
  return { type: "addRules", rules: [{ toolName, ruleContent }], behavior: "allow", destination: "localSettings" };
}

/** Runs the built hook as Claude Code does for a call of a tool, and resolves with its decision. */
export async function askAsClaude(userHome, cwd, tool_name, tool_input, more) {
  const event = { hook_event_name: "PermissionRequest", session_id: "7c2e", cwd, tool_name, tool_input, ...more };
  const { stdout } = await runCli(userHome, ["hook", "claude", "permissions"], { input: JSON.stringify(event) });
  return stdout === "" ? undefined : JSON.parse(stdout).hookSpecificOutput.decision;
}
