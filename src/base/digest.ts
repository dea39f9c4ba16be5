import { createHash } from "node:crypto";

export function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

/** A short name that is safe in a path and differs for different parts. */
export function nameFor(...parts: string[]): string {
  return sha256(JSON.stringify(parts)).slice(0, 32);
}
