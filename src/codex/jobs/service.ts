import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { sha256 } from "../../base/digest";
import { realPathOf } from "../../base/paths";
import { invalid, Refusal } from "../../decisions/refusal";
import { serial } from "../../base/serial";
import { unlessAborted, withTimeLimit } from "../../base/time-limit";
import { wasDisconnected } from "../../protocol/channel";
import { jobOwnerOf, parseCodexCall, type CodexCall, type WorkTool } from "../../protocol/codex-tools";
import type { ToolCall, ToolResult } from "../../protocol/mcp";
import type { StorageHooks } from "../../storage/record-folder";
import { belongsTo } from "../../base/checkout";
import { checkReadiness, notReady } from "../runs/readiness";
import type { Codex } from "../runs/run";
import { assertConfinable } from "../confinement/rehearsal";
import { briefFor, DISCLOSURE } from "./brief";
import { isFinished, refusalFor, resultOfJob, summaryOf, type Job } from "./job";
import { JobStore } from "./job-store";
import { JobRunner, type RunnerParts } from "./runner";
import { transferForAgent } from "./transfer-call";

interface ServiceParts extends StorageHooks, Pick<RunnerParts, "asker" | "runs" | "closing" | "editors"> {
  /** The workspace's storage. */
  path: string;
  userHome: string;
  deadlineSeconds?: number;
  /** How to start Codex, and the folders in which it may work. Throws in an untrusted workspace. */
  access(): Promise<{ codex: Codex; folders: string[] }>;
}

type WorkCall = Extract<CodexCall, { tool: WorkTool }>;

/** Serves the Codex tools. */
export class CodexService {
  readonly #store: JobStore;
  readonly #runner: JobRunner;
  readonly #inTurn = serial();
  /** The calls that are waiting now, each with the id of its job. */
  readonly #waiting = new Map<ToolCall, string>();

  static async open(parts: ServiceParts): Promise<CodexService> {
    const service = new CodexService(parts);
    await service.#store.load();
    await service.#runner.recover();
    return service;
  }

  private constructor(private readonly parts: ServiceParts) {
    this.#store = new JobStore(parts.path, parts);
    this.#runner = new JobRunner({ ...parts, store: this.#store, deadlineSeconds: parts.deadlineSeconds ?? 1_800 });
  }

  async serve(call: ToolCall): Promise<ToolResult> {
    const parsed = parseCodexCall(call);
    if (parsed.tool === "codex_status") {
      const checked = this.parts
        .access()
        .then(({ codex, folders }) => checkReadiness({ ...codex, cwd: folders[0] ?? this.parts.path }));
      return { ok: true, ...(await checked.catch(notReady)) };
    }
    if (parsed.tool === "codex_transfer") {
      const access = { ...(await this.#access()), userHome: this.parts.userHome };
      return this.#inTurn(() => transferForAgent(call.caller, parsed.args.transcript_path, access));
    }
    const deadline = Date.now() + Math.min(parsed.args.wait_seconds ?? Infinity, call.waitSeconds) * 1000;
    if (parsed.tool === "codex_job") return this.#manage(call, parsed.args, deadline);

    if (this.#runner.isOwnRun(call.caller))
      throw new Refusal("nested_run", "A Codex run that was started this way cannot start another.");
    if (parsed.args.dry_run) {
      const { root, brief } = await this.#prepare(call, parsed);
      const { prompt, developerInstructions } = brief;
      const bytes = Buffer.byteLength(prompt + developerInstructions);
      return {
        ok: true,
        dry_run: true,
        workspace_root: root,
        prompt,
        developer_instructions: developerInstructions,
        bytes,
        warning: DISCLOSURE,
      };
    }
    const job = await this.#inTurn(() => this.#startOrRejoin(call, parsed));
    return { ...(await this.#await(job, call, deadline)), ...(isFinished(job) && { replayed: true }) };
  }

  async #startOrRejoin(call: ToolCall, parsed: WorkCall): Promise<Job> {
    const { tool, jobId: id, args } = parsed;
    const { wait_seconds: _wait, dry_run: _dry, idempotency_key: _key, workspace_root: named = ".", ...content } = args;
    const argumentsHash = sha256(JSON.stringify([tool, resolve(call.caller.folder, named), content]));
    const stored = this.#store.get(id);
    // Nobody decided on a job whose consent was withdrawn, and nothing was paid, so its key is free again.
    const earlier = stored?.error?.code === "consent_withdrawn" ? undefined : stored;
    if (earlier?.argumentsHash === argumentsHash) return earlier;
    if (earlier)
      throw new Refusal(
        "idempotency_conflict",
        "This idempotency_key was used with other arguments. Use a new key for new work.",
      );

    const { root, brief, codex } = await this.#prepare(call, parsed);
    const readiness = await checkReadiness({ ...codex, cwd: root });
    if (!readiness.ready) throw new Refusal("codex_not_ready", readiness.message ?? readiness.reason);
    if (readiness.rate_limit.state === "blocked")
      throw new Refusal("rate_limit_blocked", "The user's Codex account has reached a spending or credit limit.");
    await assertConfinable({ ...codex, cwd: root }, this.parts.path, this.parts.closing).catch((error: unknown) => {
      throw refusalFor(error);
    });

    const { caller } = call;
    const facts = {
      id,
      tool,
      argumentsHash,
      root,
      repository: brief.repository,
      owner: jobOwnerOf(caller),
      agent: caller.label,
    };
    const job = await this.#store.save({ ...facts, createdAt: Date.now(), status: "awaiting_consent" });
    this.#runner.start(job, caller, brief, codex);
    return job;
  }

  #access(): ReturnType<ServiceParts["access"]> {
    return this.parts.access().catch((error: unknown) => {
      throw new Refusal("workspace_untrusted", notReady(error).message ?? "");
    });
  }

  async #prepare({ caller }: ToolCall, { tool, args }: WorkCall) {
    const { codex, folders } = await this.#access();
    const root = realPathOf(resolve(caller.folder, args.workspace_root ?? "."));
    if (!(await stat(root).catch(() => undefined))?.isDirectory())
      throw invalid("workspace_root must be a folder that exists.");
    if (!belongsTo(folders, root)) {
      throw new Refusal(
        "workspace_untrusted",
        `${root} is not open in a trusted editor window. Ask the user to open it, or set workspace_root.`,
      );
    }
    return { root, codex, brief: await briefFor(tool, args, root) };
  }

  async #manage(
    call: ToolCall,
    args: Extract<CodexCall, { tool: "codex_job" }>["args"],
    deadline: number,
  ): Promise<ToolResult> {
    const own = this.#store.all().filter(({ owner }) => owner === jobOwnerOf(call.caller));
    if (args.action === "list") return { ok: true, jobs: own.slice(0, 50).map(summaryOf) };
    const job = own.find(({ id }) => id === args.job_id);
    if (!job) throw new Refusal("unknown_job", "You have no job with that job_id.");
    if (args.action === "result") return this.#await(job, call, deadline);
    if (args.action === "cancel")
      await this.#runner.cancel(job.id, new Refusal("job_cancelled", "The agent cancelled this job."));
    const current = this.#store.get(job.id) ?? job;
    return { ok: true, ...summaryOf(current), reason: current.error?.message };
  }

  async #await(job: Job, call: ToolCall, deadline: number): Promise<ToolResult> {
    const current = () => this.#store.get(job.id) ?? job;
    call.accepted({ ok: true, ...summaryOf(job) });
    let onFinished!: () => void;
    const finished = new Promise<void>((settle) => (onFinished = settle));
    const subscription = this.#store.onSaved(() => isFinished(current()) && onFinished());
    if (isFinished(current())) onFinished();
    this.#waiting.set(call, job.id);
    await withTimeLimit((deadline - Date.now()) / 1000, (timeUp) =>
      unlessAborted(AbortSignal.any([timeUp, call.signal]), finished),
    )
      .catch(() => {})
      .finally(() => subscription.dispose());
    this.#waiting.delete(call);
    // If only the hub has gone, the agent still waits, and its call comes again through the next one.
    if (call.signal.aborted && !wasDisconnected(call.signal))
      await this.#inTurn(() => this.#withdrawIfAbandoned(current()));
    return resultOfJob(current());
  }

  /** Once its agent is interrupted or gone, an allow would start paid work that nobody collects. */
  async #withdrawIfAbandoned({ id, status }: Job): Promise<void> {
    if (status !== "awaiting_consent" || [...this.#waiting.values()].includes(id)) return;
    await this.#runner.cancel(id, new Refusal("consent_withdrawn", "The agent stopped waiting, so nothing was sent."));
  }
}
