import * as z from "zod";
import type { WorkspaceIntent } from "../decisions/desk/desk";
import { decisionSchema, draftSchema, typedSchema } from "../storage/records";

// What windows say to each other. One links to another, proves itself, and then hears of all that the other hosts.

/** Windows link only if this is equal. Otherwise each offers Go to Window for the other. */
export const LINK_VERSION = 2;

export const greeting = z.object({ version: z.int(), challenge: z.string() });
export const proof = z.object({ member: z.string(), signature: z.string() });

/** What is signed names the window that asked, so that a proof is of no use to any other. */
export function signedText(asker: string, challenge: string): Buffer {
  return Buffer.from(`ask-user link ${asker} ${challenge}`);
}

const key = z.string();
const device = z.string().optional();

const intent: z.ZodType<WorkspaceIntent> = z.discriminatedUnion("type", [
  typedSchema.extend({ type: z.enum(["submit", "decline"]), key, device }),
  typedSchema.extend({ type: z.literal("draft"), key }),
  z.object({ type: z.literal("dismiss"), key, via: z.enum(["later", "closed", "chat"]) }),
  z.object({ type: z.literal("attach"), key, base64: z.string() }),
  z.object({ type: z.literal("detach"), key, path: z.string() }),
  z.object({ type: z.enum(["discard", "reopen", "archive", "takeBack"]), key }),
  z.object({ type: z.literal("stopRun"), key }),
]);

export const act = z.object({ workspace: z.string(), intent });
export const terminal = z.object({ pids: z.array(z.int()) });
export const dropped = z.object({ workspace: z.string() });

/** What has changed on one workspace's desk. The first holds all of it. */
export const update = z.object({
  project: z.object({
    workspace: z.string(),
    name: z.string(),
    path: z.string(),
    uri: z.string().optional(),
    window: z.enum(["this", "other", "none"]),
  }),
  isFirst: z.boolean(),
  saved: z.array(
    z.object({ decision: decisionSchema, draft: draftSchema, isWaitedFor: z.boolean(), isNew: z.boolean() }),
  ),
  changed: z.array(
    z.object({ key, decision: decisionSchema.optional(), draft: draftSchema.optional(), isWaitedFor: z.boolean() }),
  ),
  left: z.array(key),
  runs: z.array(
    z.object({ id: z.string(), title: z.string(), doing: z.string(), startedAt: z.number(), transcript: z.string() }),
  ),
});
export type Update = z.infer<typeof update>;

/** The JSON-RPC error for an intent that may or may not have been stored. */
export const UNCONFIRMED = -31_001;

export const terminalReply = z.object({
  window: z.object({ name: z.string(), uri: z.string().optional() }).optional(),
});
export type TerminalPlace = NonNullable<z.infer<typeof terminalReply>["window"]>;
