import type { FromPage } from "../src/editor/messages";

const api = acquireVsCodeApi();

export function send(message: FromPage): void {
  api.postMessage(message);
}
