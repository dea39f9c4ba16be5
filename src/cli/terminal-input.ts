import { createInterface } from "node:readline/promises";

/** On Windows the editor's runtime is a program with no console, which can print but reads no keys. */
export function canReadKeys(): boolean {
  return Boolean(process.stdin.isTTY) && !(process.platform === "win32" && process.versions.electron);
}

export async function readReply(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const reply = await terminal.question(`${question} `).finally(() => terminal.close());
  return reply.trim().toLowerCase();
}

export const isYes = (reply: string) => /^y(es)?$/.test(reply);

export async function confirm(question: string): Promise<boolean> {
  return isYes(await readReply(`${question} [y/N]`));
}
