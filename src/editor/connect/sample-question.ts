import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Item } from "../../decisions/desk/desk";
import { isOpen } from "../../decisions/lifecycle";
import { parseRequest } from "../../decisions/requests/request";
import type { WindowClient } from "../../hub/client/window-client";
import { offer, reportFailure } from "../report";
import { firstFolder, SAMPLE_CALLER } from "../window";

const SAMPLE = {
  question: "Which database should the tests use?",
  context:
    "This is how an agent's question looks. Nothing depends on your answer.\n\nTry **Later**, or reload the window: the decision waits for you in the status bar.",
  options: [
    { label: "SQLite", description: "No server to start, and fast enough for this suite.", recommended: true },
    { label: "Postgres", description: "The same as production, but needs a running server." },
  ],
};

/** Resolves with the key of the sample question, which is the open one if there is one. */
export function askSample(window: WindowClient): Promise<string> {
  const find = () => samplesOf(window).find(({ decision }) => isOpen(decision))?.decision.key;
  return new Promise((resolve, reject) => {
    const resolveIfShown = () => {
      const key = find();
      if (key === undefined) return false;
      changes.dispose();
      resolve(key);
      return true;
    };
    const changes = window.desk.onChange(resolveIfShown);
    if (!resolveIfShown())
      playAgent(window, randomUUID())
        .catch(reject)
        .finally(() => changes.dispose());
  });
}

/** Waits again for the samples that an earlier window asked. */
export function resumeSamples(window: WindowClient): void {
  for (const { decision, isWaitedFor } of samplesOf(window)) {
    if (!isWaitedFor) reportFailure(playAgent(window, decision.id, decision.scopeDigest));
  }
}

function samplesOf({ desk }: WindowClient): Item[] {
  return desk
    .items()
    .filter(({ decision, project }) => decision.caller.id === SAMPLE_CALLER && project.window === "this");
}

async function playAgent({ asker, closing }: WindowClient, id: string, scopeDigest?: string): Promise<void> {
  const caller = { id: SAMPLE_CALLER, client: SAMPLE_CALLER, label: "Sample agent", folder: firstFolder() ?? "" };
  try {
    const { status, answer = [] } = await asker.ask(caller, parseRequest(SAMPLE).form, closing, { id, scopeDigest });
    if (status !== "answered" && status !== "declined") return;
    const got = status === "answered" ? `“${[answer].flat().join(", ")}”` : status;
    offer(`An agent would now get: ${got}.`, "Connect an Agent", () =>
      vscode.commands.executeCommand("askUser.connectAgent"),
    );
  } catch (error) {
    if (!closing.aborted) throw error;
  }
}
