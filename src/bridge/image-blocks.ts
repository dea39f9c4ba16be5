import { readFile } from "node:fs/promises";
import { receiptSchema } from "../decisions/receipt-schema";
import type { ImageBlock, ToolResult } from "../protocol/mcp";

/** Keeps the result, once in base64, within the limit for a message. */
const MAX_BYTES = 2_500_000;

/** Claude Code shows these to its model. Codex drops them beside structured content, so the receipt also has paths. */
export async function imageBlocksOf(result: ToolResult): Promise<ImageBlock[]> {
  const blocks: ImageBlock[] = [];
  let room = MAX_BYTES;
  for (const { path, mime_type: mimeType } of receiptSchema.parse(result).images ?? []) {
    const bytes = await readFile(path).catch(() => undefined);
    if (!bytes || bytes.length > room) continue;
    room -= bytes.length;
    blocks.push({ type: "image", mimeType, data: bytes.toString("base64") });
  }
  return blocks;
}
