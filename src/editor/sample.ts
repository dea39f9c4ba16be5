import * as vscode from "vscode";
import type { Inbox } from "../decisions/inbox";
import { waitInProcess } from "../decisions/in-process";
import type { Decision } from "../decisions/lifecycle";
import { parseRequest } from "../decisions/requests/request";
import { offer, reportFailure } from "./report";
import { firstFolder, SAMPLE_CALLER } from "./window";

const SAMPLE = {
  question: "Which database should the tests use?",
  context:
    "This is how an agent's question looks. Nothing depends on your answer.\n\nTry **Later**, or reload the window: the decision waits for you in the status bar.",
  options: [
    { label: "SQLite", description: "No server to start, and fast enough for this suite.", recommended: true },
    { label: "Postgres", description: "The same as production, but needs a running server." },
  ],
};

export async function askSample(inbox: Inbox): Promise<Decision> {
  const caller = { id: SAMPLE_CALLER, client: SAMPLE_CALLER, label: "Sample agent", folder: firstFolder() ?? "" };
  const decision = await inbox.ask(caller, parseRequest(SAMPLE));
  if (!inbox.isWaitedFor(decision.key)) collectSample(inbox, decision);
  return decision;
}

/** Plays the agent's part. */
export function collectSample(inbox: Inbox, decision: Decision): void {
  const shown = waitInProcess(inbox, decision).then(
    ({ status, answer = [] }) => {
      if (status !== "answered" && status !== "declined") return;
      const got = status === "answered" ? `“${[answer].flat().join(", ")}”` : status;
      offer(`An agent would now get: ${got}.`, "Connect an Agent", () =>
        vscode.commands.executeCommand("askUser.connectAgent"),
      );
    },
    // Another window took the decision over, and plays the part there.
    () => {},
  );
  reportFailure(shown);
}
