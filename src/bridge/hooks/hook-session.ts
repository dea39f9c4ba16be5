import { randomUUID } from "node:crypto";
import { rm, writeFile } from "node:fs/promises";
import { setTimeout as delay } from "node:timers/promises";
import { isRunning } from "../../base/processes";
import { A_DAY_SECONDS, unlessAborted } from "../../base/time-limit";
import { commentsAsText } from "../../decisions/answers/comments";
import type { Form, Preset } from "../../decisions/form";
import { requestFor } from "../../decisions/identity";
import { isOpenStatus } from "../../decisions/lifecycle";
import { isLongerThan, LIMITS } from "../../decisions/limits";
import { receiptSchema, type Receipt } from "../../decisions/receipt-schema";
import { NOTICE_ID, type HookCall, type Settled } from "../../protocol/hook-calls";
import { callerOf } from "../clients";
import { Forwarder } from "../forwarder";
import { Places } from "../places";
import type { Subject } from "../subject";
import { askUserHome } from "../../base/home";
import type { Caller } from "../../decisions/caller";
import type { ToolResult } from "../../protocol/mcp";
import { noticeMark, type HookAgent, type HookEvent } from "./run-hook";

/** A permission prompt, as one of our forms. */
export interface Prompt {
  kind: "tool" | "plan";
  title: string;
  context: string;
  /** What the person can allow. `remarks` is all that they wrote beside it. */
  offers: (Omit<Preset, "value"> & { decision(remarks: string | undefined): object })[];
}

/** For an agent whose terminal asks at the same time. */
export interface Terminal {
  /** The form waits this long, so that it does not flash open for a person who is at the terminal. */
  headStartMs: number;
  hasSettled(): boolean;
}

const LOOK_EVERY_MS = 200;
/** What waits for no person must not hold the agent up, however busy the window is. */
const REPORT_LIMIT_MS = 3_000;
const REFUSALS = { tool: "The user refused this.", plan: "The user has not approved the plan. Keep planning." };

/** One run of a hook that has something to do. */
export class HookSession {
  readonly #caller: Caller;
  readonly #forwarder: Forwarder;

  constructor(
    private readonly agent: HookAgent,
    private readonly event: HookEvent,
  ) {
    this.#caller = { ...callerOf(agent.traits, event.cwd, event.session_id), pid: agent.pid };
    this.#forwarder = new Forwarder(askUserHome(), { directory: event.cwd }, new Places(askUserHome(), ".hooks"));
  }

  async finished(): Promise<void> {
    const { last_assistant_message: last, session_id: sessionId } = this.event;
    const message = typeof last === "string" ? last.slice(0, LIMITS.context) : "";
    const result = await promptly(this.#call("hook_notice", { message }, {}));
    if (result?.decision_id) await writeFile(noticeMark(sessionId), "", { mode: 0o600 });
  }

  async wentOn(): Promise<void> {
    await promptly(this.#call("hook_went_on", {}, { id: NOTICE_ID }));
    await rm(noticeMark(this.event.session_id), { force: true });
  }

  /** Resolves with the agent's decision, or with nothing. Only the person's pick of an offer allows anything. */
  async ask({ kind, title, context, offers }: Prompt, terminal?: Terminal): Promise<object | undefined> {
    // A form that showed only a part would have the person allow what they have not seen.
    if (isLongerThan(context, LIMITS.context)) return undefined;
    const presets = offers.map(({ label, description }, index) => ({ label, description, value: String(index) }));
    const questions = [{ id: "q1", text: title, presets, multiSelect: false, allowCustom: false }];
    const receipt = await this.show({ questions, listed: false, context, prompt: kind }, terminal);
    const images = receipt?.images?.map(({ path }) => `Attached image: ${path}`) ?? [];
    const remarks =
      [receipt?.note, commentsAsText(receipt?.comments), ...images].filter(Boolean).join("\n\n") || undefined;
    if (receipt?.status === "answered")
      return offers[presets.findIndex(({ value }) => value === receipt.answer)]?.decision(remarks);
    if (receipt?.status !== "declined") return undefined;
    return { behavior: "deny", message: `${REFUSALS[kind]}${remarks ? ` Their reason:\n\n${remarks}` : ""}` };
  }

  /** Resolves with the final receipt, or with nothing if the matter is left to the terminal or was settled there. */
  async show(form: Form, terminal?: Terminal): Promise<Receipt | undefined> {
    const settled = this.#settledElsewhere(terminal);
    if (terminal && (await Promise.race([settled, delay(terminal.headStartMs)]))) return undefined;

    const id = randomUUID();
    // A conversation's plans are remembered under one workflow, so that each can be compared with the last.
    const workflow = form.prompt === "plan" ? form.prompt : undefined;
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
      .forward(call, { ...subject, isImpatient: name !== "hook_prompt" || !this.agent.asksMeanwhile })
      .finally(() => this.#forwarder.places.flush());
  }

  #settledElsewhere(terminal: Terminal | undefined): Promise<Settled> {
    const { pid } = this.agent;
    return new Promise((resolve) => {
      for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.once(signal, () => resolve("interrupted"));
      setInterval(() => {
        if (pid !== undefined && !isRunning(pid)) resolve("died");
        else if (terminal?.hasSettled()) resolve("terminal");
      }, LOOK_EVERY_MS);
    });
  }
}

function promptly<Result>(work: Promise<Result>): Promise<Result> {
  return unlessAborted(AbortSignal.timeout(REPORT_LIMIT_MS), work);
}
