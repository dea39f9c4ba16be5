import { isRunning } from "../../base/processes";
import { commentsAsText } from "../../decisions/answers/comments";
import type { Caller } from "../../decisions/caller";
import type { Receipt } from "../../decisions/receipt-schema";
import type { Settled } from "../../protocol/hook-calls";
import { relayPrompt } from "../prompt-relay";
import type { HookAdapter, Prompt, Verdict } from "./adapter";

const LOOK_EVERY_MS = 200;

/** Resolves with the person's verdict, or with why there is none. "moved" means that the terminal is left to ask. */
export async function askForHook(
  home: string,
  caller: Caller,
  { waitsForReload }: HookAdapter,
  { describe, isSettledInTerminal, isWithheld = !isSettledInTerminal }: Prompt,
): Promise<Verdict | Settled> {
  let why: Settled = "moved";
  const settled = settledElsewhere(caller, isSettledInTerminal).then((how) => (why = how));
  const receipt = await relayPrompt(home, caller, { describe, settled, isWithheld, waitsForReload });
  return receipt ? verdictOf(receipt) : why;
}

export function verdictOf({ status, answers = [], note, comments, images = [] }: Receipt): Verdict {
  const attached = images.map(({ path }) => `Attached image: ${path}`);
  const remarks = [note, commentsAsText(comments), ...attached].filter(Boolean).join("\n\n") || undefined;
  return status === "answered" ? { status, answers, remarks } : { status: "declined", remarks };
}

function settledElsewhere({ pid }: Caller, isSettledInTerminal: Prompt["isSettledInTerminal"]): Promise<Settled> {
  return new Promise((resolve) => {
    for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.once(signal, () => resolve("interrupted"));
    setInterval(() => {
      if (pid !== undefined && !isRunning(pid)) resolve("died");
      else if (isSettledInTerminal?.()) resolve("terminal");
    }, LOOK_EVERY_MS);
  });
}
