import { delimiter, dirname, join } from "node:path";
import * as vscode from "vscode";
import { version } from "../../../package.json";
import { askUserHome } from "../../base/home";
import { A_DAY_SECONDS } from "../../base/time-limit";
import { launcherPath, SERVER_NAME } from "../../setup/server-entry";
import { reportFailure } from "../report";
import { settings } from "../settings";
import type { OnboardingParts } from "./first-start";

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

/** Leaves to a window that has settled all that its first question does not need. */
export function scheduleOnboarding(parts: OnboardingParts): vscode.Disposable {
  const lookForCodex = () =>
    reportFailure(hasCodex().then((has) => vscode.commands.executeCommand("setContext", "askUser.hasCodex", has)));
  const timers = [
    setTimeout(() => addLauncherToPath(parts.context.environmentVariableCollection), AFTER_ACTIVATION_MS),
    setTimeout(lookForCodex),
    setTimeout(() => reportFailure(import("./first-start").then(({ onboard }) => onboard(parts))), AFTER_START_MS),
  ];
  return vscode.Disposable.from(
    new vscode.Disposable(() => timers.forEach(clearTimeout)),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("askUser") && lookForCodex()),
    // The person may have installed Codex meanwhile.
    vscode.window.onDidChangeWindowState(({ focused }) => focused && lookForCodex()),
  );
}

/** Someone who has named a path keeps the commands even if it is wrong, since they say what is wrong with it. */
async function hasCodex(): Promise<boolean> {
  const { path } = settings.codex;
  if (path !== "codex") return true;
  const { default: which } = await import("which");
  return (await which(path, { nothrow: true })) !== null;
}

function addLauncherToPath(terminals: vscode.EnvironmentVariableCollection): void {
  terminals.description = "Adds the ask-user command.";
  // Once more after the shell's start-up files, since a login shell's can replace the PATH. Not on Windows, where that
  // would add a path of Windows to the PATH of Git Bash, which has another form.
  const when = { applyAtProcessCreation: true, applyAtShellIntegration: process.platform !== "win32" };
  terminals.append("PATH", delimiter + dirname(launcherPath(askUserHome())), when);
}
