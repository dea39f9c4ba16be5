import * as z from "zod";
import type { Form } from "../../../decisions/form";
import { unlessAborted, withTimeLimit } from "../../../base/time-limit";
import { RPC, RpcError } from "../../../protocol/rpc-lines";
import { unknownMethod, type Incoming } from "../../../protocol/peer";
import { commandPrompt, fileChangePrompt, permissionsPrompt, type FileChanges } from "../prompts/approvals";
import { elicitationPrompt } from "../prompts/elicitations";
import { literal, notesOf, type Outcome, type Prompt, type Responder } from "../prompts/prompt";
import { userInputPrompt } from "../prompts/questions";

export interface InputRoute {
  respond: Responder;
  /** `Infinity` waits for ever, and 0 asks nobody. */
  timeoutSeconds: number;
}

export interface InputRoutes {
  questions: InputRoute;
  approvals: InputRoute;
}

const INPUT_EXPIRED = -32_000;
/** Masking anything shorter would garble ordinary words. */
const SHORTEST_MASKED = 4;

/** Takes a run's questions and approvals to whoever answers them. Each waits on its own, and blocks no other. */
export class InputRouter {
  readonly fileChanges = new Map<string, FileChanges>();
  readonly #secrets = new Set<string>();

  constructor(
    private readonly routes: InputRoutes,
    private readonly run: {
      whileWaiting<Result>(work: () => Promise<Result>): Promise<Result>;
      tell(text: string): void;
    },
  ) {}

  /** Serves a request from Codex, until Codex resolves it itself or `turnEnded` aborts. */
  async serve({ method, params, signal }: Incoming, turnEnded: AbortSignal): Promise<object> {
    const prompt = this.#promptFor(method, params);
    const outcome = await this.ask(prompt.form, AbortSignal.any([turnEnded, signal]));
    const note = outcome.status === "answered" && prompt.carriesNotes ? undefined : notesOf(outcome);
    if (note) this.run.tell(`My note on your last request: ${note}`);
    return prompt.reply(outcome);
  }

  ask(form: Form, signal: AbortSignal): Promise<Outcome> {
    const { respond, timeoutSeconds } = form.permission ? this.routes.approvals : this.routes.questions;
    const expired = new RpcError(INPUT_EXPIRED, `Nobody answered within ${timeoutSeconds} s. Nothing was granted.`);
    const answered = async (timeUp: AbortSignal) => {
      if (timeUp.aborted) throw expired;
      const expiry = new AbortController();
      timeUp.addEventListener("abort", () => expiry.abort(expired));
      const over = AbortSignal.any([signal, expiry.signal]);
      const outcome = await unlessAborted(over, respond(this.#masked(form), over));
      for (const { id, answer, note = [] } of outcome.status === "answered" ? outcome.answers : []) {
        const isSecret = form.questions.some((question) => question.id === id && question.secret);
        if (isSecret) for (const secret of [answer, note].flat()) this.#secrets.add(secret.trim());
      }
      return outcome;
    };
    return this.run.whileWaiting(() => withTimeLimit(timeoutSeconds, answered));
  }

  /** Codex may repeat a secret in a command or a plan, which would then be shown and stored. */
  mask(text: string): string {
    const secrets = [...this.#secrets].filter(({ length }) => length >= SHORTEST_MASKED);
    return secrets
      .flatMap((secret) => [secret, literal(secret)])
      .reduce((rest, secret) => rest.replaceAll(secret, "••••"), text);
  }

  #masked(form: Form): Form {
    const mask = (text: string | undefined) => text && this.mask(text);
    const questions = form.questions.map((question) => ({
      ...question,
      text: this.mask(question.text),
      presets: question.presets.map((preset) => ({ ...preset, description: mask(preset.description) })),
    }));
    return { ...form, questions, context: mask(form.context) };
  }

  #promptFor(method: string, params: unknown): Prompt {
    try {
      if (method === "item/tool/requestUserInput") return userInputPrompt(params);
      if (method === "mcpServer/elicitation/request") return elicitationPrompt(params);
      if (method === "item/commandExecution/requestApproval") return commandPrompt(params);
      if (method === "item/fileChange/requestApproval")
        return fileChangePrompt(params, (id) => this.fileChanges.get(id));
      if (method === "item/permissions/requestApproval") return permissionsPrompt(params);
    } catch (error) {
      throw error instanceof z.ZodError
        ? new RpcError(RPC.invalidParams, `This form of ${method} is not supported.`)
        : error;
    }
    throw unknownMethod(method);
  }
}
