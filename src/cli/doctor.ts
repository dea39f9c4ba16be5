import { existsSync } from "node:fs";
import spawn from "cross-spawn";
import { messageOf } from "../base/errors";
import { oneLine, plural } from "../base/visible-text";
import { connectableAgents, type ConnectableAgent } from "../agents/agents";
import { planChanges } from "../setup/config-files";
import { launcherPath } from "../setup/server-entry";
import { askUserHome } from "../base/home";
import { Registry } from "../windows/registry";
import { callerOf } from "../bridge/clients";
import { EditorCaller } from "../bridge/editor-caller";
import { parseFlags } from "./flags";
import { EXIT } from "./usage";

type Finding = [verdict: "ok" | "note" | "FAIL", text: string];

export async function run(args: string[]): Promise<number> {
  parseFlags({ args });
  const agents = await connectableAgents();
  const states = await Promise.all(agents.map((agent) => agent.inspect().catch(() => undefined)));
  const checks: [string, () => Promise<Finding>][] = [
    ["Launcher", async () => checkLauncher(states.some((state) => state?.isConnected))],
    ["Windows", checkWindows],
    ["Route", checkRoute],
    ...agents.map((agent): [string, () => Promise<Finding>] => [agent.label, () => checkAgent(agent)]),
  ];
  let exitCode: number = EXIT.ok;
  for (const [name, check] of checks) {
    const [verdict, text] = await check().catch((error: unknown): Finding => ["FAIL", messageOf(error)]);
    console.log(`${verdict.padEnd(4)}  ${name.padEnd(11)}  ${text}`);
    if (verdict === "FAIL") exitCode = EXIT.failure;
  }
  return exitCode;
}

function checkLauncher(isNeeded: boolean): Finding {
  const path = launcherPath(askUserHome());
  const mend = 'Run "ask-user setup" for an agent, or "Ask User: Connect an Agent…" in the editor.';
  if (!existsSync(path)) return [isNeeded ? "FAIL" : "note", `${path} is not installed. ${mend}`];
  const { status, stdout } = spawn.sync(path, ["--version"], { encoding: "utf8", timeout: 20_000 });
  return status === 0 ? ["ok", `${path} runs version ${stdout.trim()}.`] : ["FAIL", `${path} does not run. ${mend}`];
}

async function checkWindows(): Promise<Finding> {
  const windows = await new Registry(askUserHome()).openWindows();
  if (windows.length === 0)
    return ["FAIL", 'None is open. Open your editor; "ask-user setup vscode" installs the extension.'];
  return ["ok", windows.map(({ name, open }) => `${oneLine(name, 80)} (${plural(open, "open decision")})`).join(", ")];
}

async function checkRoute(): Promise<Finding> {
  const window = await new EditorCaller(callerOf({ client: "doctor", label: "doctor" }, process.cwd())).route();
  if (window !== undefined) return ["ok", `A question from this folder goes to ${oneLine(window, 80)}.`];
  return [
    "FAIL",
    "No window responds, so an agent would use its own form or the chat. Open or reload this folder's window.",
  ];
}

async function checkAgent(agent: ConnectableAgent): Promise<Finding> {
  const setup = `ask-user setup ${agent.name}`;
  const { isConnected, chosen } = await agent.inspect();
  if (!isConnected) return ["note", `Not connected. To connect it, run "${setup}".`];
  const stale = (await planChanges(await agent.edits(chosen))).map(({ edit }) => edit.path);
  if (stale.length > 0) return ["FAIL", `Not as set-up would write it: ${stale.join(", ")}. Run "${setup}".`];
  const isCapped = agent.choices.includes("no-background") && !chosen.has("no-background");
  return [
    "ok",
    isCapped ? `Connected. A call waits 110 s; "${setup} --no-background" makes that a day.` : "Connected.",
  ];
}
