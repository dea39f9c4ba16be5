import type { Typed } from "../decisions/form";
import type { FromPage, ToPage } from "./page-messages";

// What a paired browser and the editor say to each other. The form's own messages travel inside these.

/** The editor says something at least this often, so a longer silence means that the connection is lost. */
export const HEARTBEAT_MS = 15_000;

/** The `WWW-Authenticate` header with which the editor refuses a credential. */
export const CHALLENGE = 'Bearer realm="Ask User"';

/** Its texts are safe to show as they are. */
export interface Row {
  key: string;
  /** A secret cannot be opened, and a run can only be stopped. */
  kind: "decision" | "permission" | "secret" | "run";
  title: string;
  who: string;
  standing: string;
  isWaiting: boolean;
  since: number;
}

export interface RowGroup {
  project: string;
  rows: Row[];
}

export type ToPhone =
  | { type: "hello"; connection: string; device: string }
  | { type: "inbox"; groups: RowGroup[] }
  | { type: "page"; message: ToPage }
  /** The form has nothing more to show. */
  | { type: "closed" }
  /** Said before hanging up, because with the last device the port closes too. */
  | { type: "revoked" }
  | { type: "heartbeat" };

export type FromPhone =
  | { type: "open"; key: string }
  /** Shows a decision as it stands now, as after a lost connection. `typed` has not reached the editor yet. */
  | { type: "resume"; key: string; typed?: Typed }
  | { type: "leave" | "ping" }
  | { type: "stopRun"; key: string }
  | { type: "page"; message: FromPage };
