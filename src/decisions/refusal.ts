export const REFUSAL_CODES = {
  invalid_arguments: { nextStep: "fix_arguments" },
  limit_exceeded: { nextStep: "send_less" },
  decision_conflict: { nextStep: "use_new_decision_id" },
  workflow_busy: { nextStep: "await_or_supersede" },
  unknown_decision: { nextStep: "call_decision_status" },
  no_form_available: { nextStep: "ask_in_chat" },
  window_closed: { nextStep: "retry_when_window_is_open", retryAfterMs: 30_000 },
  storage_failed: { nextStep: "retry_or_ask_in_chat", retryAfterMs: 5_000 },
  editor_required: { nextStep: "ask_user_to_open_editor" },
  workspace_untrusted: { nextStep: "ask_user_to_trust_workspace" },
  codex_not_ready: { nextStep: "call_codex_status" },
  rate_limit_blocked: { nextStep: "call_codex_status" },
  nested_run: { nextStep: "do_the_work_yourself" },
  idempotency_conflict: { nextStep: "use_new_idempotency_key" },
  unknown_job: { nextStep: "list_jobs" },
  consent_refused: { nextStep: "continue_without_codex" },
  consent_withdrawn: { nextStep: "repeat_the_call" },
  job_cancelled: { nextStep: "continue_without_codex" },
  job_interrupted: { nextStep: "ask_user_before_retrying" },
  deadline_exceeded: { nextStep: "ask_user_before_retrying" },
  codex_not_confined: { nextStep: "ask_user_to_update_codex" },
  transcript_not_found: { nextStep: "fix_arguments" },
  transcript_foreign: { nextStep: "fix_arguments" },
  transcript_empty: { nextStep: "continue_without_codex" },
  codex_failed: { nextStep: "ask_user_before_retrying" },
} satisfies Record<string, { nextStep: string; retryAfterMs?: number }>;

type RefusalCode = keyof typeof REFUSAL_CODES;

export function isRefusalCode(code: string): code is RefusalCode {
  return Object.hasOwn(REFUSAL_CODES, code);
}

export type Failure = {
  ok: false;
  error: {
    code: string;
    message: string;
    temporary: boolean;
    retry_after_ms: number | null;
    repair: { next_step: string };
  };
};

/** A call that cannot be served. It is never a decline. */
export class Refusal extends Error {
  constructor(
    readonly code: RefusalCode,
    message: string,
  ) {
    super(message);
  }

  toFailure(): Failure {
    const { nextStep, retryAfterMs }: { nextStep: string; retryAfterMs?: number } = REFUSAL_CODES[this.code];
    const error = {
      code: this.code,
      message: this.message,
      temporary: retryAfterMs !== undefined,
      retry_after_ms: retryAfterMs ?? null,
      repair: { next_step: nextStep },
    };
    return { ok: false, error };
  }
}

export function invalid(message: string): Refusal {
  return new Refusal("invalid_arguments", message);
}
