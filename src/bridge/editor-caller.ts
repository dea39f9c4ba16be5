import { randomUUID } from "node:crypto";
import type { Caller } from "../decisions/lifecycle";
import { Refusal } from "../decisions/refusal";
import { resultOf, type ToolCall, type ToolResult } from "../protocol/mcp";
import { askUserHome } from "../base/home";
import { Forwarder } from "./forwarder";
import { subjectOf } from "./subject";

/** Calls the decision tools as a caller that has no form of its own: a script, a hook or an extension. */
export class EditorCaller {
  readonly #forwarder: Forwarder;

  constructor(
    private readonly caller: Caller,
    workspace?: string,
  ) {
    this.#forwarder = new Forwarder(askUserHome(), { workspace, directory: caller.folder });
  }

  call(name: string, args: unknown, waitSeconds: number, signal?: AbortSignal): Promise<ToolResult> {
    return resultOf(async () => {
      const call = this.#toolCall(name, args, waitSeconds, signal);
      const result = await this.#forwarder.forward(call, subjectOf(call)).finally(() => this.#forwarder.places.flush());
      if (result) return result;
      throw new Refusal("no_form_available", "No editor with Ask User is open.");
    });
  }

  /** The name of the window that a question would go to. */
  async route(): Promise<string | undefined> {
    return (await this.#forwarder.survey(this.#toolCall("decision_status", {}, 0))).route?.name;
  }

  close(): void {
    this.#forwarder.close();
  }

  #toolCall(name: string, args: unknown, waitSeconds: number, signal = new AbortController().signal): ToolCall {
    return { id: randomUUID(), name, args, caller: this.caller, waitSeconds, signal, accepted: () => {} };
  }
}
