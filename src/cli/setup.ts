import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline/promises";
import spawn from "cross-spawn";
import { version } from "../../package.json";
import { connectableAgents, type ConnectableAgent } from "../agents/agents";
import { CHOICES, type Choice } from "../setup/choices";
import { applyChanges, planChanges, previewOf } from "../setup/config-files";
import { installLauncher } from "../setup/launcher";
import { askUserHome } from "../base/home";
import { parseFlags } from "./flags";
import { EXIT, UsageError } from "./usage";

const flag = { type: "boolean" } as const;
const OPTIONS = {
  yes: { ...flag, short: "y" },
  remove: flag,
  skill: flag,
  codex: flag,
  hook: flag,
  "no-background": flag,
  editor: { type: "string" },
} as const;

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseFlags({ args, options: OPTIONS, allowPositionals: true });
  const name = positionals
    .join(" ")
    .toLowerCase()
    .replace(/^claude[ -]code$/, "claude");
  if (name === "vscode") return installExtension(values.editor, values.remove);
  const agent = (await connectableAgents()).find((each) => each.name === name);
  if (!agent) throw new UsageError("Name one of codex, claude, cursor and vscode.");
  const misplaced = Object.keys(values).find((given) => !["yes", "remove", ...agent.choices].includes(given));
  if (misplaced) throw new UsageError(`--${misplaced} does not apply to ${agent.label}.`);

  const canAsk = process.stdin.isTTY && !values.yes;
  const chosen = values.remove ? undefined : await choose(agent, values, canAsk);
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

  if (changes.length === 0)
    console.log(`${agent.label} is ${chosen ? "already" : "not"} connected. Nothing to change.`);
  else console.log(chosen ? `${agent.label} is connected. ${agent.next}` : `${agent.label} is disconnected.`);
  const offers = chosen && !canAsk ? agent.choices.filter((choice) => !chosen.has(choice)) : [];
  for (const choice of offers) console.log(`Optional: --${choice}. ${CHOICES[choice].why}`);
  return EXIT.ok;
}

/** What was chosen before stays chosen. */
async function choose(
  agent: ConnectableAgent,
  flags: Partial<Record<Choice, boolean>>,
  canAsk: boolean,
): Promise<Set<Choice>> {
  const { chosen } = await agent.inspect();
  for (const choice of agent.choices.filter((each) => !chosen.has(each))) {
    const { label, why } = CHOICES[choice];
    if (flags[choice] || (canAsk && (await confirm(`${label}?\n  ${why}`)))) chosen.add(choice);
  }
  return chosen;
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
