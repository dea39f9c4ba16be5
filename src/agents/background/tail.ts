import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { unlessMissing } from "../../base/files";

const LINE_FEED = 0x0a;

/** Reads a file that another program appends lines to. A file that is replaced is read again from its start. */
export class Tail {
  #inode = -1;
  #offset = 0;
  /** The start of a line whose end has yet to be written. */
  #unfinished: Buffer[] = [];

  constructor(private readonly path: string) {}

  async *newLines(): AsyncGenerator<string> {
    const stats = await stat(this.path).catch(unlessMissing(undefined));
    if (!stats) return;
    if (stats.ino !== this.#inode || stats.size < this.#offset)
      [this.#inode, this.#offset, this.#unfinished] = [stats.ino, 0, []];
    if (stats.size === this.#offset) return;
    const chunks: AsyncIterable<Buffer> = createReadStream(this.path, { start: this.#offset });
    for await (let chunk of chunks) {
      this.#offset += chunk.length;
      for (let end = chunk.indexOf(LINE_FEED); end !== -1; end = chunk.indexOf(LINE_FEED)) {
        yield Buffer.concat([...this.#unfinished.splice(0), chunk.subarray(0, end)]).toString();
        chunk = chunk.subarray(end + 1);
      }
      this.#unfinished.push(chunk);
    }
  }
}

/** A reader that has been given all that a transcript holds now. */
export async function readAll<Reader extends { read(line: string): unknown }>(path: string, reader: Reader) {
  for await (const line of new Tail(path).newLines()) reader.read(line);
  return reader;
}
