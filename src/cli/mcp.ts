import { AGENTS } from "../agents/agents";
import { decisionTools } from "../protocol/tools";
import { isRunning } from "../base/processes";
import { askUserHome } from "../base/home";
import type { Dispatcher } from "../bridge/dispatcher";
import { serveAgent } from "../protocol/mcp-endpoint";
import { parseFlags } from "./flags";
import { EXIT, secondsFrom } from "./usage";

const PARENT_CHECK_MS = 2_000;

export async function run(args: string[]): Promise<number> {
  const { values } = parseFlags({
    args,
    options: { wait: { type: "string" }, workspace: { type: "string" }, codex: { type: "boolean" } },
  });
  const { workspace, codex = false } = values;
  const options = {
    home: askUserHome(),
    directory: process.cwd(),
    workspace,
    codex,
    agents: AGENTS,
    waitSeconds: secondsFrom(values.wait),
  };
  const parent = process.ppid;
  let dispatcher: Promise<Dispatcher> | undefined;

  await serveAgent(process.stdin, process.stdout, {
    list: async () => [...decisionTools(), ...(codex ? (await import("../protocol/codex-tools")).codexTools() : [])],
    imagesOf: async (result) =>
      "images" in result ? (await import("../bridge/image-blocks")).imageBlocksOf(result) : [],
    call: async (call) => {
      dispatcher ??= import("../bridge/dispatcher").then((loaded) => new loaded.Dispatcher(options));
      // A dead agent's other children can hold stdin open, and its call would then collect an answer for nobody.
      const watch = setInterval(() => hasExited(parent) && process.stdin.destroy(), PARENT_CHECK_MS);
      return (await dispatcher).serve(call).finally(() => clearInterval(watch));
    },
  });
  return EXIT.ok;
}

function hasExited(parent: number): boolean {
  return process.platform === "win32" ? !isRunning(parent) : process.ppid !== parent;
}
