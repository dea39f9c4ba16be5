import type { CodexContinuation, CodexRunError } from "../../../api";

export class CodexFailure extends Error implements CodexRunError {
  continuation?: CodexContinuation;

  constructor(
    readonly code: CodexRunError["code"],
    message: string,
  ) {
    super(message);
  }
}
