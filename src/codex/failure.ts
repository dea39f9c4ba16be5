type FailureCode = "not_installed" | "signed_out" | "untrusted" | "inactive" | "interrupted" | "exited" | "failed";

/** From where a run can go on. */
export interface Continuation {
  threadId: string;
  cwd: string;
}

export class CodexFailure extends Error {
  continuation?: Continuation;

  constructor(
    readonly code: FailureCode,
    message: string,
  ) {
    super(message);
  }
}
