import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { cli, vsix } from "../../scripts/paths.mjs";
import { inTurn, now, reportRatio, reportValue } from "./figures";

export function residentMegabytes(pid) {
  return Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" })) / 1024;
}

// With an empty environment, as Codex starts it. Extra certificates in it would slow bare Node and flatter the ratio.
const node = (...args) => spawn(process.execPath, args, { env: {} });

export async function measureBridgeStart() {
  const untilToolList = async () => {
    const started = now();
    const bridge = node(cli, "mcp");
    for (const method of ["initialize", "tools/list"]) {
      bridge.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: method, method, params: {} })}\n`);
      await once(bridge.stdout, "data");
    }
    const elapsed = now() - started;
    bridge.stdin.end();
    await once(bridge, "exit");
    return elapsed;
  };
  const bare = async () => {
    const started = now();
    await once(node("-e", ""), "exit");
    return now() - started;
  };
  reportRatio("Bridge start until the tool list", await inTurn(21, untilToolList, bare), 2.5);

  // With no editor open, as here, a hook has nothing to do.
  for (const hook_event_name of ["PermissionRequest", "UserPromptSubmit"]) {
    const hook = async () => {
      const started = now();
      const child = spawn(process.execPath, [cli, "hook", "claude", "permissions"], {
        env: { ASK_USER_HOME: "/nowhere" },
      });
      child.stdin.end(JSON.stringify({ hook_event_name, session_id: "s", cwd: "/" }));
      await once(child, "exit");
      return now() - started;
    };
    reportRatio(`A hook with no editor open, ${hook_event_name}`, await inTurn(21, hook, bare), 2);
  }
}

export async function measureBridgeSize(agent, window) {
  const { tools } = await agent.client.listTools();
  void agent.ask({ decision_id: "memory", question: "While waiting?" });
  await window.formOf("While waiting?");
  const bare = node("-e", "console.log(); process.stdin.resume()");
  await once(bare.stdout, "data");
  reportRatio("Bridge memory while waiting", [agent.pid, bare.pid].map(residentMegabytes), 1.75, "MB");
  bare.stdin.end();
  await agent.call("withdraw_decision", { decision_id: "memory" });
  reportValue("Default tool list", Buffer.byteLength(JSON.stringify(tools)) / 1000, 5, "KB");
  reportValue("Instructions", Buffer.byteLength(agent.client.getInstructions()) / 1000, 1.5, "KB");
  reportValue(".vsix", statSync(vsix).size / 1000, 1_500, "KB");
}
