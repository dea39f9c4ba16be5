import { rm } from "node:fs/promises";
import type { Inbox } from "../../../decisions/inbox";
import type { Caller } from "../../../decisions/lifecycle";
import { messageOf } from "../../../base/errors";
import { Refusal } from "../../../decisions/refusal";
import type { Brief } from "./brief";
import { keepChange, reviewChange } from "./change-review";
import { Consents } from "./consent";
import { isFinished, type Job } from "./job";
import type { JobStore } from "./job-store";
import { doWork, worktreeIn, type Work } from "./work";
import { removeWorktree } from "./worktree";

interface RunnerParts {
  store: JobStore;
  inbox: Inbox;
  deadlineSeconds: number;
  /** Aborts when the window closes or loses its workspace. The next owner takes it from there. */
  closing: AbortSignal;
  warn(message: string): void;
}

/** Takes each job through consent, work and review. */
export class JobRunner {
  readonly #consents: Consents;
  readonly #active = new Map<string, { cancel: AbortController; done: Promise<void> }>();
  readonly #threads = new Set<string>();

  constructor(private readonly parts: RunnerParts) {
    this.#consents = new Consents(parts.inbox);
  }

  /** Whether a caller is a Codex thread that a job started. */
  isOwnRun(caller: Caller): boolean {
    return this.#threads.has(caller.id.slice(caller.id.indexOf(":") + 1));
  }

  start(job: Job, caller: Caller, brief: Brief, codex: Work["codex"]): void {
    const { store, inbox, deadlineSeconds } = this.parts;
    this.#drive(job, async (signal) => {
      const note = await this.#consents.obtain(caller, job, brief, signal);
      const running = await store.save({ ...job, status: "running" });
      const { result, difference } = await doWork({
        job,
        inbox,
        codex,
        deadlineSeconds,
        signal,
        folder: store.workFolder(job.id),
        brief: note ? { ...brief, prompt: `${brief.prompt}\n\nA note from the user: ${note}` } : brief,
        onThread: (id) => this.#threads.add(id),
      });
      const done: Job = { ...running, status: "completed", result: { ...result, consent_note: note } };
      const kept = difference ? await keepChange(store, done, difference) : done;
      return isFinished(kept) ? kept : reviewChange(store, inbox, await store.save(kept), signal);
    });
  }

  /** Settles what the workspace's last owner left unfinished. Paid work is never run again. */
  async recover(): Promise<void> {
    const { store, inbox } = this.parts;
    const cutOff = new Refusal(
      "job_interrupted",
      "The window was reloaded or closed during this job. It was not run again.",
    );
    for (const job of store.all().filter((each) => !isFinished(each))) {
      if (job.repository) await removeWorktree(job.repository, worktreeIn(store.workFolder(job.id)));
      if (job.change) this.#drive(job, (signal) => reviewChange(store, inbox, job, signal));
      else await store.save({ ...job, status: "interrupted", error: cutOff.toFailure().error });
    }
    for (const id of await store.idsWithWorkFolder()) if (!this.#active.has(id)) await this.#clearUp(id);
  }

  async cancel(id: string): Promise<void> {
    const active = this.#active.get(id);
    active?.cancel.abort(new Refusal("job_cancelled", "The agent cancelled this job."));
    await active?.done;
  }

  #drive(job: Job, steps: (signal: AbortSignal) => Promise<Job>): void {
    const { store, closing } = this.parts;
    const cancel = new AbortController();
    const finish = async (ended: Job) => {
      if (closing.aborted) return;
      await store.save(ended);
      this.#active.delete(job.id);
      if (ended.result?.outcome === "conflict") {
        this.parts.warn(
          `Codex's change no longer fits your files, so nothing was changed. Its patch is kept at ${store.patchFile(job.id)}`,
        );
      }
      await this.#clearUp(job.id);
    };
    const failed = (error: unknown): Job => {
      const refusal = error instanceof Refusal ? error : new Refusal("codex_failed", messageOf(error));
      const isCancelled = refusal.code === "job_cancelled" || refusal.code === "consent_refused";
      return {
        ...(store.get(job.id) ?? job),
        status: isCancelled ? "cancelled" : "failed",
        error: refusal.toFailure().error,
      };
    };
    const done = steps(AbortSignal.any([cancel.signal, closing]))
      .catch(failed)
      .then(finish);
    this.#active.set(job.id, { cancel, done });
  }

  /** What cannot be removed now is tried again at the next start. */
  #clearUp(id: string): Promise<void> {
    return rm(this.parts.store.workFolder(id), { recursive: true, force: true }).catch(() => {});
  }
}
