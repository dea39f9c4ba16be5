import type { CodexContinuation, CodexRunError } from "../../api";

export class CodexFailure extends Error implements CodexRunError {
  continuation?: CodexContinuation;

  constructor(
    readonly code: CodexRunError["code"],
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Codex cannot load a config file of the user's or the project's. */
export class BadConfig extends CodexFailure {
  constructor(
    reason: string,
    readonly file: string | undefined,
  ) {
    super("failed", `Codex cannot load its configuration. ${reason}`);
  }
}

export class NotConfined extends CodexFailure {
  constructor(reason: string) {
    super("failed", `This Codex cannot be confined, so nothing was sent. Update Codex, and try again. ${reason}`);
  }
}
