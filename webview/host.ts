import type { FromPage } from "../src/protocol/page-messages";

const api = acquireVsCodeApi();

export function send(message: FromPage): void {
  api.postMessage(message);
}
