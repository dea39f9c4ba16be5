import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { askUntilUnchanged } from "../../effects/recheck";
import { canShowWhole } from "../../effects/size";
import { askUserHome } from "../../base/home";
import { isRunning } from "../../base/processes";
import { A_DAY_SECONDS, unlessAborted } from "../../base/time-limit";
import { commentsAsText } from "../../decisions/answers/comments";
import type { Caller } from "../../decisions/caller";
import type { Form } from "../../decisions/form";
import { requestFor } from "../../decisions/identity";
import { isOpenStatus } from "../../decisions/lifecycle";
import { LIMITS } from "../../decisions/limits";
import { receiptSchema, type Receipt } from "../../decisions/receipt-schema";
import { NOTICE_ID, type HookCall, type Settled } from "../../protocol/hook-calls";
import type { ToolResult } from "../../protocol/mcp";
import { callerOf } from "../clients";
import { Forwarder } from "../forwarder";
import { Places } from "../places";
import type { Subject } from "../subject";
import type { HookAdapter, HookEvent, Prompt, Verdict } from "./adapter";
import { sessionFlag } from "./session-flags";

const LOOK_EVERY_MS = 200;
/** What waits for no person must not hold the agent up, however busy the window is. */
const REPORT_LIMIT_MS = 3_000;
/**
 * Where the terminal asks too, the form waits so that it does not flash open for a person who is there. For one who has
 * just answered in the editor, it waits only until the agent has written its transcript.
 */
const HEAD_START_MS = { usual: 1_500, afterAnswer: 150 };
const JUST_ANSWERED_MS = 60_000;

/** One run of a hook that has something to do. */
export class HookSession {
  readonly #caller: Caller;
  readonly #forwarder: Forwarder;

  constructor(
    private readonly adapter: HookAdapter,
    private readonly event: HookEvent,
  ) {
    this.#caller = { ...callerOf(adapter.traits, event.folder, event.session), pid: adapter.pid };
    this.#forwarder = new Forwarder(askUserHome(), { directory: event.folder }, new Places(askUserHome(), ".hooks"));
  }

  async finished(message: string): Promise<void> {
    const result = await promptly(this.#call("hook_notice", { message: message.slice(0, LIMITS.context) }, {}));
    if (result?.decision_id) await sessionFlag(this.event.session, "notice").set();
  }

  async wentOn(): Promise<void> {
    await promptly(this.#call("hook_went_on", {}, { id: NOTICE_ID }));
    await sessionFlag(this.event.session, "notice").clear();
  }

  /** Resolves with nothing if the matter is left to the terminal, or was settled there. */
  async ask({ describe, isSettledInTerminal }: Prompt): Promise<Verdict | undefined> {
    const settled = this.#settledElsewhere(isSettledInTerminal);
    const answered = sessionFlag(this.event.session, "answered");
    const headStart = HEAD_START_MS[(answered.age() ?? Infinity) < JUST_ANSWERED_MS ? "afterAnswer" : "usual"];
    if (isSettledInTerminal && (await Promise.race([settled, delay(headStart)]))) return undefined;

    const verdict = await askUntilUnchanged(describe, async (form) =>
      canShowWhole(form) ? verdictOf(await this.#show(form, settled)) : undefined,
    );
    // The flag only saves time, so it must not cost the person their answer.
    await (verdict ? answered.set() : answered.clear()).catch(() => {});
    return verdict;
  }

  /** Resolves with the final receipt, if there is one. */
  async #show(form: Form, settled: Promise<Settled>): Promise<Receipt | undefined> {
    const id = randomUUID();
    // A conversation's plans are remembered under one workflow, so that each can be compared with the last.
    const workflow = form.kind === "plan" ? form.kind : undefined;
    const revises =
      workflow && this.#forwarder.places.of(this.#caller.id).findLast((each) => each.workflow === workflow)?.id;
    const subject = { id, workflow, contentHash: requestFor(form).contentHash };
    const outcome = await Promise.race([
      settled,
      this.#call("hook_prompt", { id, revises, form }, subject, A_DAY_SECONDS),
    ]);
    const receipt = typeof outcome === "object" ? receiptSchema.safeParse(outcome).data : undefined;
    if (typeof outcome !== "string" && !isOpenStatus(receipt?.status)) return receipt;
    const why: Settled = typeof outcome === "string" ? outcome : "moved";
    await promptly(this.#call("hook_settled", { id, why }, { id }));
    return undefined;
  }

  /** Resolves with nothing if no window is open to take the call. */
  #call(name: HookCall, args: object, subject: Subject, waitSeconds = 0): Promise<ToolResult | undefined> {
    const { signal } = new AbortController();
    const call = { id: randomUUID(), name, args, caller: this.#caller, waitSeconds, signal, accepted: () => {} };
    return this.#forwarder
      .forward(call, { ...subject, isImpatient: name !== "hook_prompt" || !this.adapter.waitsForReload })
      .finally(() => this.#forwarder.places.flush());
  }

  #settledElsewhere(isSettledInTerminal: Prompt["isSettledInTerminal"]): Promise<Settled> {
    const { pid } = this.adapter;
    return new Promise((resolve) => {
      for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.once(signal, () => resolve("interrupted"));
      setInterval(() => {
        if (pid !== undefined && !isRunning(pid)) resolve("died");
        else if (isSettledInTerminal?.()) resolve("terminal");
      }, LOOK_EVERY_MS);
    });
  }
}

function verdictOf(receipt: Receipt | undefined): Verdict | undefined {
  const { status, answers = [], note, comments, images = [] } = receipt ?? {};
  const attached = images.map(({ path }) => `Attached image: ${path}`);
  const remarks = [note, commentsAsText(comments), ...attached].filter(Boolean).join("\n\n") || undefined;
  if (status === "answered") return { status, answers, remarks };
  return status === "declined" ? { status, remarks } : undefined;
}

function promptly<Result>(work: Promise<Result>): Promise<Result> {
  return unlessAborted(AbortSignal.timeout(REPORT_LIMIT_MS), work);
}
