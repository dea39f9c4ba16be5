import { randomUUID } from "node:crypto";
import { parseArguments } from "../decisions/requests/arguments";
import { Refusal } from "../decisions/refusal";
import { noArguments } from "../decisions/requests/request-schema";
import { resultOf, type ToolCall, type ToolResult } from "../protocol/mcp";
import { ClientForms } from "./client-forms";
import { callerOf, traitsOf, waitInForce, type ClientTraits } from "./clients";
import type { AgentCall } from "../protocol/mcp-endpoint";
import { Forwarder } from "./forwarder";
import { CLIENT_FORM } from "./places";
import { subjectOf } from "./subject";
import { isDecisionTool } from "../protocol/decision-calls";
import { bridgeLog } from "./bridge-log";

interface BridgeOptions {
  home: string;
  directory: string;
  workspace?: string;
  waitSeconds?: number;
  codex: boolean;
  agents: readonly ClientTraits[];
}

/** Sends each of an agent's calls to an editor, or else to the client's own form. */
export class Dispatcher {
  readonly #forwarder: Forwarder;
  readonly #clientForms: ClientForms;

  constructor(private readonly options: BridgeOptions) {
    this.#forwarder = new Forwarder(options.home, options);
    this.#clientForms = new ClientForms(options.agents);
  }

  serve(agent: AgentCall): Promise<ToolResult> {
    const traits = traitsOf(agent.client.info, this.options.agents);
    const { threadId } = agent.meta;
    const conversation = typeof threadId === "string" ? threadId : traits.conversation?.(process.env);
    const call: ToolCall = {
      id: randomUUID(),
      name: agent.name,
      args: agent.args,
      signal: agent.signal,
      caller: callerOf(traits, this.options.directory, conversation),
      waitSeconds: waitInForce(traits, this.options.waitSeconds, process.env),
      accepted: () => {},
    };
    return resultOf(() => {
      if (call.name === "decision_status") return this.#status(call, agent);
      return this.options.codex && !isDecisionTool(call.name) ? this.#runCodex(call) : this.#decide(call, agent);
    });
  }

  flush(): Promise<void> {
    return this.#forwarder.places.flush();
  }

  async #decide(call: ToolCall, agent: AgentCall): Promise<ToolResult> {
    const subject = subjectOf(call);
    const fromEditor = agent.resumed ? undefined : await this.#forwarder.forward(call, subject);
    if (fromEditor) return fromEditor;
    if (call.name === "ask_user" && !agent.client.hasForm) {
      bridgeLog(this.options.home)("A question found no editor and no form.");
      throw new Refusal(
        "no_form_available",
        "No editor with Ask User is open, and this client has no form of its own.",
      );
    }
    const note = (result: ToolResult) => this.#forwarder.note(call, subject, CLIENT_FORM, result);
    const waitSeconds = Math.min(call.waitSeconds, subject.waitSeconds ?? Infinity);
    return note(await this.#clientForms.serve({ ...call, waitSeconds, accepted: note }, agent));
  }

  async #runCodex(call: ToolCall): Promise<ToolResult> {
    const { codexSubjectOf } = await import("../protocol/codex-tools");
    const result = await this.#forwarder.forward(call, codexSubjectOf(call));
    if (result) return result;
    throw new Refusal(
      "editor_required",
      "Codex runs only from a trusted editor window with Ask User, and none is open.",
    );
  }

  async #status(call: ToolCall, agent: AgentCall): Promise<ToolResult> {
    parseArguments(noArguments, call.args);
    const { route: window, results } = await this.#forwarder.survey(call);
    results.set(CLIENT_FORM, await this.#clientForms.serve(call, agent));
    const merged = (field: string) =>
      [...results.values()].flatMap((result): unknown => Reflect.get(result, field) ?? []);
    const adoptable = merged("adoptable");
    const unreachable = this.#forwarder.places
      .of(call.caller.id)
      .filter(({ workspace, finished }) => !finished && !results.has(workspace));
    const withoutEditor = agent.client.hasForm ? "client_form" : "none";
    return {
      ok: true,
      ready: window !== undefined || agent.client.hasForm,
      route: window ? "editor" : withoutEditor,
      window: window?.name,
      wait_seconds: call.waitSeconds,
      decisions: merged("decisions"),
      ...(adoptable.length > 0 && { adoptable, hint: "To take over an adoptable decision, repeat its ask_user call." }),
      ...(unreachable.length > 0 && { in_closed_windows: unreachable.flatMap(({ id }) => id ?? []) }),
    };
  }
}
