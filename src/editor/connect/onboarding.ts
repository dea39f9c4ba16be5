import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import * as vscode from "vscode";
import { version } from "../../../package.json";
import { launcherPath, SERVER_NAME } from "../../setup/server-entry";
import { askUserHome } from "../../base/home";
import type { Log } from "../../base/log";
import { A_DAY_SECONDS } from "../../base/time-limit";
import { offer, reportFailure } from "../report";
import type { Desk } from "../../decisions/desk/desk";

const WELCOMED = "askUser.welcomed";
const AFTER_ACTIVATION_MS = 250;
const AFTER_START_MS = 3_000;

/** Gives VS Code's own agent the server. Editors built on VS Code may lack this API. */
export function registerMcpServer(workspace: string): vscode.Disposable | undefined {
  const args = [join(__dirname, "cli.js"), "mcp", "--workspace", workspace, "--wait", String(A_DAY_SECONDS)];
  return vscode.lm?.registerMcpServerDefinitionProvider?.("askUser.mcp", {
    provideMcpServerDefinitions: () => {
      const env = { ELECTRON_RUN_AS_NODE: "1", ASK_USER_HOME: askUserHome() };
      const definition = new vscode.McpStdioServerDefinition(SERVER_NAME, process.execPath, args, env, version);
      definition.cwd = vscode.workspace.workspaceFolders?.[0]?.uri;
      return [definition];
    },
  });
}

/** Once the window has settled: makes `ask-user` a command of its terminals, and leads a newcomer to the walkthrough. */
export function scheduleOnboarding(context: vscode.ExtensionContext, desk: Desk, log: Log): vscode.Disposable {
  const { globalState, extension } = context;
  const onboard = async () => {
    const isNewcomer = !existsSync(launcherPath(askUserHome())) && !globalState.get(WELCOMED);
    await (await import("../../setup/launcher")).installLauncher(askUserHome(), __dirname);
    // The notification would lie over a form, whose agent is connected anyway.
    if (!isNewcomer || desk.items().length > 0) return;
    await globalState.update(WELCOMED, true);
    offer("Ask User is ready. Connect an agent, and its questions will come here.", "Get Started", () =>
      openWalkthrough(`${extension.id}#start`),
    );
  };
  const timers = [
    setTimeout(() => addLauncherToPath(context.environmentVariableCollection), AFTER_ACTIVATION_MS),
    setTimeout(() => reportFailure(onboard()), AFTER_START_MS),
    setTimeout(() => void repairConfigs(log), AFTER_START_MS),
  ];
  return new vscode.Disposable(() => timers.forEach(clearTimeout));
}

/** The person may be halfway through editing a config, so a failure is only logged. The next start tries again. */
async function repairConfigs(log: Log): Promise<void> {
  try {
    await (await import("../../agents/repair")).repairConfigs();
  } catch (error) {
    log("An agent's config could not be checked for unsafe entries.", { error });
  }
}

function addLauncherToPath(terminals: vscode.EnvironmentVariableCollection): void {
  terminals.description = "Adds the ask-user command.";
  // Once more after the shell's start-up files, since a login shell's can replace the PATH.
  const when = { applyAtProcessCreation: true, applyAtShellIntegration: true };
  terminals.append("PATH", delimiter + dirname(launcherPath(askUserHome())), when);
}

/** The editor learns of extensions' walkthroughs only when it first opens one, and may show its own that time. */
async function openWalkthrough(id: string): Promise<void> {
  const open = () => vscode.commands.executeCommand("workbench.action.openWalkthrough", id);
  await open();
  await delay(700);
  if (!vscode.window.tabGroups.activeTabGroup.activeTab?.label.includes("Ask User")) await open();
}
