import { homedir } from "node:os";
import * as vscode from "vscode";
import { plural } from "../../base/visible-text";
import { connectableAgents, type ConnectableAgent } from "../../agents/agents";
import type { Chosen } from "../../setup/agent-setup";
import { applyChanges, planChanges } from "../../setup/config-files";
import { installLauncher } from "../../setup/launcher";
import { previewOf } from "../../setup/preview";
import { launcherCommand, SERVER_NAME } from "../../setup/server-entry";
import { askUserHome } from "../../base/home";
import { showBesidePanel } from "../columns";
import type { Documents } from "../documents";
import { asNotification } from "../plain-text";

const title = "Connect an Agent";
const HOW_TO_APPLY =
  "Nothing is changed until you press Apply in the notification.\nIf that has hidden itself, it is under the bell in the status bar.";

export async function connectAgent(documents: Documents): Promise<void> {
  const known = await Promise.all(
    (await connectableAgents()).map(async (agent) => ({ agent, state: await agent.inspect().catch(() => undefined) })),
  );
  const connected = known.filter(({ state }) => state?.isConnected);
  const items = [
    ...known.map(({ agent, state }) => ({
      label: agent.label,
      description: state?.isConnected ? "connected" : undefined,
      act: async () => change(agent, await choose(agent), documents),
    })),
    { label: "Copilot in VS Code", description: "needs no set-up", act: explainCopilot },
    { label: "Another MCP client", description: "copy the configuration", act: copyConfiguration },
    ...connected.map(({ agent }) => ({
      label: `$(debug-disconnect) Disconnect ${agent.label}`,
      act: () => change(agent, undefined, documents),
    })),
  ];
  const picked = await vscode.window.showQuickPick(items, {
    title,
    placeHolder: "Which agent should be able to ask you?",
  });
  await picked?.act();
}

export async function copyConfiguration(): Promise<void> {
  await installLauncher(askUserHome(), __dirname);
  const configuration = {
    mcpServers: { [SERVER_NAME]: { type: "stdio", ...launcherCommand(askUserHome(), ["mcp"]) } },
  };
  await vscode.env.clipboard.writeText(JSON.stringify(configuration, null, 2));
  void vscode.window.showInformationMessage("Copied. Paste it into your client's MCP configuration.");
}

async function explainCopilot(): Promise<void> {
  void vscode.window.showInformationMessage(
    `VS Code's own agent already has the ${SERVER_NAME} server among its tools.`,
  );
}

async function choose(agent: ConnectableAgent): Promise<Chosen> {
  const { isConnected, chosen } = await agent.inspect();
  const items = agent.choices.map(({ flag, label, why, isSuggested }) => ({
    flag,
    label,
    detail: why,
    picked: chosen.has(flag) || (isSuggested && !isConnected),
  }));
  const options = {
    title: `Connect ${agent.label}`,
    placeHolder: "Pick any extras, then press Enter",
    ignoreFocusOut: true,
  };
  const picked = await vscode.window.showQuickPick(items, { ...options, canPickMany: true });
  if (!picked) throw new vscode.CancellationError();
  return new Set(picked.map(({ flag }) => flag));
}

async function change(agent: ConnectableAgent, chosen: Chosen | undefined, documents: Documents): Promise<void> {
  const changes = await planChanges(await agent.edits(chosen));
  if (changes.length > 0) {
    const preview = documents.put(`Changes for ${agent.label}.diff`, `${HOW_TO_APPLY}\n\n${previewOf(changes)}`);
    await showBesidePanel(preview, { preview: true });
    const question = `Make the changes shown to ${plural(changes.length, "file")}? Each existing file is backed up first.`;
    // A warning, because an information message hides itself sooner.
    const pressed = await vscode.window.showWarningMessage(question, "Apply", "Cancel");
    await documents.close(preview);
    if (pressed !== "Apply") return;
  }
  if (chosen) await installLauncher(askUserHome(), __dirname);
  await applyChanges(changes, askUserHome());
  if (!chosen) return void vscode.window.showInformationMessage(`${agent.label} is disconnected.`);
  const obstacles = await agent.obstacles(vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir(), chosen);
  const step = await agent.stepLeft?.(chosen);
  if (obstacles.length === 0 && step)
    return void vscode.window.showWarningMessage(`${agent.label} is connected. ${step}`, "OK");
  if (obstacles.length === 0)
    return void vscode.window.showInformationMessage(`${agent.label} is connected. ${agent.next}`);
  const message = asNotification(`${agent.label} is set up, but cannot ask you yet. ${obstacles.join(" ")}`);
  // Without a button, the editor shows only the first line.
  void vscode.window.showWarningMessage(message, "OK");
}
