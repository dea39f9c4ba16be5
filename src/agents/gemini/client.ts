import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unlessItFails } from "../../base/errors";
import { askUserHome } from "../../base/home";
import { isRunning } from "../../base/processes";
import type { ClientTraits } from "../../bridge/clients";

export const geminiClient: ClientTraits = {
  label: "Gemini CLI",
  client: "gemini-cli-mcp-client",
  conversation: () => unlessItFails(() => conversationOf(process.ppid)),
};

const notesFolder = () => join(askUserHome(), "gemini-conversations");

/** Gemini CLI tells its servers nothing of the conversation, so its hooks leave a note under the id of its process. */
export function noteConversation(pid: number, conversation: string): void {
  const folder = notesFolder();
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const name of readdirSync(folder)) if (!isRunning(Number(name))) rmSync(join(folder, name), { force: true });
  writeFileSync(join(folder, String(pid)), conversation, { mode: 0o600 });
}

function conversationOf(pid: number): string | undefined {
  const note = join(notesFolder(), String(pid));
  // A note that is older than this server may be about an earlier process of the same id.
  return statSync(note).mtimeMs > performance.timeOrigin ? readFileSync(note, "utf8") : undefined;
}
