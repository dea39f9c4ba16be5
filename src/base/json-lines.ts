import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { unlessItFails } from "./errors";

/**
 * The rows of a JSON Lines file that fit a schema. Only lines that `isWanted` are parsed, since most are long. A line
 * that is no JSON is passed over, because another program may be halfway through writing it.
 */
export async function* jsonLines<Row>(
  path: string,
  schema: { safeParse(json: unknown): { data?: Row } },
  isWanted: (line: string) => boolean = () => true,
  start = 0,
): AsyncGenerator<Row> {
  const input = createReadStream(path, { start });
  try {
    for await (const line of createInterface({ input })) {
      const row = isWanted(line) ? schema.safeParse(unlessItFails(() => JSON.parse(line))).data : undefined;
      if (row !== undefined) yield row;
    }
  } finally {
    input.destroy();
  }
}
