import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline/promises";
import spawn from "cross-spawn";
import { version } from "../../package.json";
import { connectableAgents, type ConnectableAgent } from "../agents/agents";
import type { Chosen } from "../setup/agent-setup";
import { applyChanges, planChanges } from "../setup/config-files";
import { installLauncher } from "../setup/launcher";
import { previewOf } from "../setup/preview";
import { askUserHome } from "../base/home";
import { parseFlags } from "./flags";
import { EXIT, UsageError } from "./usage";

const flag = { type: "boolean" } as const;
const OPTIONS = { yes: { ...flag, short: "y" }, remove: flag, editor: { type: "string" } } as const;

export async function run(args: string[]): Promise<number> {
  const agents = await connectableAgents();
  const choices = Object.fromEntries(agents.flatMap((agent) => agent.choices).map((choice) => [choice.flag, flag]));
  const { values, positionals } = parseFlags({ args, options: { ...choices, ...OPTIONS }, allowPositionals: true });
  const name = asTyped(positionals.join(""));
  if (name === "vscode") return installExtension(values.editor, values.remove);
  const agent = agents.find((each) => [each.name, asTyped(each.label)].includes(name));
  if (!agent) throw new UsageError(`Name one of ${agents.map((each) => each.name).join(", ")} and vscode.`);
  const given = Object.keys(values).filter((each) => each !== "yes" && each !== "remove");
  const misplaced = given.find((each) => !agent.choices.some((choice) => choice.flag === each));
  if (misplaced) throw new UsageError(`--${misplaced} does not apply to ${agent.label}.`);

  const canAsk = process.stdin.isTTY && !values.yes;
  const chosen = values.remove ? undefined : await choose(agent, given, canAsk);
  const changes = await planChanges(await agent.edits(chosen));
  if (changes.length > 0) {
    console.log(previewOf(changes));
    if (!values.yes && !(canAsk && (await confirm("Make these changes?")))) {
      console.error(`Nothing was changed.${canAsk ? "" : " Run it again with --yes to make these changes."}`);
      return EXIT.failure;
    }
  }
  if (chosen) await installLauncher(askUserHome(), __dirname);
  for (const backup of await applyChanges(changes, askUserHome())) console.log(`Backup: ${backup}`);

  if (chosen) return reportOn(agent, chosen, { isNew: changes.length > 0, wasOffered: canAsk });
  console.log(`${agent.label} is ${changes.length > 0 ? "disconnected." : "not connected. Nothing to change."}`);
  return EXIT.ok;
}

function asTyped(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, "");
}

/** What was chosen before stays chosen. */
async function choose(agent: ConnectableAgent, flags: string[], canAsk: boolean): Promise<Chosen> {
  const chosen = new Set([...(await agent.inspect()).chosen, ...flags]);
  for (const { flag: each, label, why } of agent.choices)
    if (!chosen.has(each) && canAsk && (await confirm(`${label}?\n  ${why}`))) chosen.add(each);
  return chosen;
}

async function reportOn(
  agent: ConnectableAgent,
  chosen: Chosen,
  { isNew, wasOffered }: { isNew: boolean; wasOffered: boolean },
): Promise<number> {
  const obstacles = await agent.obstacles(process.cwd(), chosen);
  if (obstacles.length > 0) {
    console.error([`${agent.label} is set up, but cannot ask you yet.`, ...obstacles].join("\n"));
    return EXIT.failure;
  }
  console.log(`${agent.label} is ${isNew ? `connected. ${agent.next}` : "already connected. Nothing to change."}`);
  const step = await agent.stepLeft?.(chosen);
  if (step) console.log(step);
  const offers = wasOffered ? [] : agent.choices.filter((choice) => !chosen.has(choice.flag));
  for (const choice of offers) console.log(`Optional: --${choice.flag}. ${choice.why}`);
  return EXIT.ok;
}

async function confirm(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const reply = await terminal.question(`${question} [y/N] `).finally(() => terminal.close());
  return /^y(es)?$/i.test(reply.trim());
}

async function installExtension(editor: string | undefined, remove = false): Promise<number> {
  const root = dirname(__dirname);
  const vsix = `ask-user-${version}.vsix`;
  if (!remove && !(await readdir(root)).includes(vsix)) {
    throw new Error(
      `This copy carries no ${vsix}. Run the ask-user that npm installed, or "npm run package" in a checkout.`,
    );
  }
  const args = remove
    ? ["--uninstall-extension", "ask-user.ask-user"]
    : ["--install-extension", join(root, vsix), "--force"];
  const candidates = editor ? [editor] : ["code", "code-insiders", "cursor", "codium", "code-server"];
  for (const command of candidates) {
    const { error, status } = spawn.sync(command, args, { stdio: "inherit" });
    if (!error) return status === 0 ? EXIT.ok : EXIT.failure;
  }
  throw new Error(
    `Could not run ${candidates.join(", ")}. Name your editor's command with --editor, or use "Extensions: Install from VSIX…" on ${join(root, vsix)}.`,
  );
}
