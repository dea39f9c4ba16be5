import * as z from "zod";
import { typedSchema } from "../storage/records";
import type { FromPage } from "./page-messages";

const key = z.string();

export const fromPageSchema: z.ZodType<FromPage> = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ready") }),
  z.object({ type: z.literal("presence"), hasFocus: z.boolean(), hasRoom: z.boolean() }),
  z.object({ type: z.enum(["draft", "submit", "decline", "later", "chat", "discard"]), key, typed: typedSchema }),
  z.object({ type: z.literal("handOver"), key, from: key }),
  z.object({ type: z.literal("takeBack"), key }),
  z.object({ type: z.literal("terminal") }),
  z.object({ type: z.literal("context") }),
  z.object({ type: z.literal("forgetUnsent") }),
  z.object({ type: z.literal("move"), by: z.literal([1, -1]) }),
  z.object({ type: z.literal("attach"), key, base64: z.string() }),
  z.object({ type: z.literal("detach"), key, path: z.string() }),
  z.object({ type: z.literal("link"), href: z.string() }),
  z.object({ type: z.literal("diff"), key, file: z.string() }),
]);
