import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { sha256 } from "../../../base/digest";
import { requestFor } from "../../../decisions/identity";
import { waitInProcess } from "../../../decisions/in-process";
import type { Inbox } from "../../../decisions/inbox";
import { plural } from "../../../base/visible-text";
import { outcomeOf } from "../runs/inbox-route";
import { choiceForm, chosenValue, excerpt, literal, notesOf } from "../prompts/prompt";
import type { Job } from "./job";
import type { JobStore } from "./job-store";
import { applyPatch, isApplied, type Difference } from "./worktree";

const MAX_RETURNED_DIFF = 100_000;
const MAX_SHOWN_SUMMARY = 2_000;

/** Keeps a delegation's diff, so that from here on the paid work survives a reload. */
export async function keepChange(store: JobStore, job: Job, { patch, readable, ...change }: Difference): Promise<Job> {
  if (change.files.length === 0)
    return { ...job, status: "completed", result: { ...job.result, outcome: "no_changes", files: [], diff: "" } };
  await store.savePatch(job.id, patch);
  const digest = sha256(patch);
  const summary = literal(String(job.result?.summary).slice(0, MAX_SHOWN_SUMMARY));
  const result = {
    ...job.result,
    outcome: "awaiting_review",
    files: change.files,
    diff: readable.slice(0, MAX_RETURNED_DIFF),
    ...(readable.length > MAX_RETURNED_DIFF && { diff_truncated: true }),
    diff_digest: digest,
    patch_path: store.patchFile(job.id),
  };
  const context = `Codex says: ${summary}\n\n${excerpt(readable, "diff")}`;
  return { ...job, status: "awaiting_review", result, change: { ...change, digest, context } };
}

/** Gets the person's decision on a kept diff and acts on it. After a reload it rejoins the same decision. */
export async function reviewChange(store: JobStore, inbox: Inbox, job: Job, signal: AbortSignal): Promise<Job> {
  const { id, change, repository } = job;
  if (!change || !repository) throw new Error("This job has no change to review.");
  const patchFile = store.patchFile(id);
  const done = (outcome: string, more: object = {}): Job => ({
    ...job,
    status: "completed",
    result: { ...job.result, outcome, ...more },
  });
  // Cut off in the middle of applying. It is never applied a second time.
  if (job.status === "applying") return done((await isApplied(repository, patchFile)) ? "applied" : "interrupted");

  const presets = [
    {
      label: "Apply",
      value: "apply",
      description: `Changes ${plural(change.files.length, "file")} in your working tree. Nothing is staged or committed.`,
    },
    { label: "Discard", value: "discard", description: "Leaves your files as they are." },
  ];
  const form = {
    ...choiceForm("Apply Codex's change?", presets, [change.context]),
    change: { job: id, files: change.files },
  };
  const caller = { id: `codex-job:${id}`, client: "codex-job", label: `Codex, for ${job.agent}`, folder: repository };
  const decision = await inbox.ask(
    caller,
    requestFor(form, { id: `apply-${job.createdAt}`, scopeDigest: change.digest }),
  );
  const outcome = outcomeOf(await waitInProcess(inbox, decision, signal));
  const note = { note: notesOf(outcome) };
  if (chosenValue(outcome) !== "apply") {
    signal.throwIfAborted();
    return done("discarded", note);
  }

  await store.save({ ...job, status: "applying" });
  const conflict =
    sha256(await readFile(patchFile)) === decision.scopeDigest
      ? await applyPatch(repository, patchFile, change.files, join(store.workFolder(id), "backups"))
      : "The stored patch is not the one that was reviewed.";
  return conflict === undefined ? done("applied", note) : done("conflict", { ...note, conflict });
}
