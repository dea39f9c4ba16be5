import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { askUntilUnchanged } from "../../effects/recheck";
import { canShowWhole } from "../../effects/size";
import { isRunning } from "../../base/processes";
import { A_DAY_SECONDS, unlessAborted } from "../../base/time-limit";
import { commentsAsText } from "../../decisions/answers/comments";
import type { Form } from "../../decisions/form";
import { isOpenStatus } from "../../decisions/lifecycle";
import { LIMITS } from "../../decisions/limits";
import { receiptSchema, type Receipt } from "../../decisions/receipt-schema";
import { ELECTION_MS, RELOAD_MS } from "../../hub/terms";
import type { HookCall, Settled } from "../../protocol/hook-calls";
import type { ToolResult } from "../../protocol/mcp";
import { callerOf } from "../clients";
import { EditorCaller } from "../editor-caller";
import type { HookAdapter, HookEvent, Prompt, Verdict } from "./adapter";

const LOOK_EVERY_MS = 200;
/** What waits for no person must not hold the agent up, however busy the window is. */
const REPORT_LIMIT_MS = 3_000;
/**
 * Where the terminal asks too, the form waits so that it does not flash open for a person who is there. For one who has
 * just answered in the editor, it waits only until the agent has written its transcript.
 */
const HEAD_START_MS = { usual: 1_500, afterAnswer: 150 };

/** One run of a hook that has something to do. */
export class HookSession {
  readonly #editor: EditorCaller;

  constructor(
    private readonly adapter: HookAdapter,
    event: HookEvent,
  ) {
    const caller = callerOf(adapter.traits, event.folder, event.session);
    this.#editor = new EditorCaller({ ...caller, pid: adapter.pid, waiterPid: process.pid });
  }

  async finished(message: string): Promise<void> {
    await promptly(this.#call("hook_notice", { message: message.slice(0, LIMITS.context) }));
  }

  async wentOn(): Promise<void> {
    await promptly(this.#call("hook_went_on"));
  }

  /** Resolves with nothing if the matter is left to the terminal, or was settled there. */
  async ask({ describe, isSettledInTerminal }: Prompt): Promise<Verdict | undefined> {
    const settled = this.#settledElsewhere(isSettledInTerminal);
    if (isSettledInTerminal && (await Promise.race([settled, this.#headStart()]))) return undefined;
    return askUntilUnchanged(describe, async (form) =>
      canShowWhole(form) ? verdictOf(await this.#show(form, settled)) : undefined,
    );
  }

  async #headStart(): Promise<void> {
    const usual = delay(HEAD_START_MS.usual);
    const presence = await this.#call("hook_presence");
    await (presence && "isJustAnswered" in presence && presence.isJustAnswered
      ? delay(HEAD_START_MS.afterAnswer)
      : usual);
  }

  /** Resolves with the final receipt, if there is one. */
  async #show(form: Form, settled: Promise<Settled>): Promise<Receipt | undefined> {
    const id = randomUUID();
    const outcome = await Promise.race([settled, this.#call("hook_prompt", { id, form }, A_DAY_SECONDS)]);
    const receipt = typeof outcome === "object" ? receiptSchema.safeParse(outcome).data : undefined;
    if (typeof outcome !== "string" && !isOpenStatus(receipt?.status)) return receipt;
    const why: Settled = typeof outcome === "string" ? outcome : "moved";
    await promptly(this.#call("hook_settled", { id, why }));
    return undefined;
  }

  /** Resolves with nothing if no window is open to take the call. */
  #call(name: HookCall, args: object = {}, waitSeconds = 0): Promise<ToolResult | undefined> {
    // An agent whose terminal stays blank meanwhile must not be held up by an editor that may be reloading.
    const reloadMs = name === "hook_prompt" && this.adapter.waitsForReload ? RELOAD_MS : ELECTION_MS;
    return this.#editor.forwarder.forward(this.#editor.toolCall(name, args, waitSeconds), { reloadMs });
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
