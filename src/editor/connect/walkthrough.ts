import { setTimeout as delay } from "node:timers/promises";
import * as vscode from "vscode";
import { name, publisher } from "../../../package.json";

const WALKTHROUGH = `${publisher}.${name}#start`;

/** The editor learns of extensions' walkthroughs only when it first opens one, and may show its own that time. */
export async function openWalkthrough(): Promise<void> {
  const open = () => vscode.commands.executeCommand("workbench.action.openWalkthrough", WALKTHROUGH);
  await open();
  await delay(700);
  if (!vscode.window.tabGroups.activeTabGroup.activeTab?.label.includes("Ask User")) await open();
}

export async function tickStep(step: "permission" | "reply" | "agents"): Promise<void> {
  await vscode.commands.executeCommand("setContext", `askUser.done.${step}`, true);
  // The editor overlooks a context key that was set before it learnt of the walkthrough. This command of its own stores
  // the tick even then, although it goes on to fail for a step that it does not know yet.
  await vscode.commands.executeCommand("welcome.markStepComplete", `${WALKTHROUGH}#${step}`).then(undefined, () => {});
}
