import { join } from "node:path";
import { unlessMissing } from "../base/files";
import type { NotSent } from "../decisions/not-sent";
import type { Images } from "./images";
import { RecordFolder, type StorageHooks } from "./record-folder";
import { NOT_SENT_VERSION } from "./versions";
import { NOT_SENT_FOLDER } from "./workspaces";

/** A workspace's texts that were not sent. Nothing prunes them. */
export class NotSentFolder {
  readonly #records: RecordFolder<{ notSent: NotSent }>;

  constructor(
    workspacePath: string,
    private readonly images: Images,
    hooks: StorageHooks,
  ) {
    this.#records = new RecordFolder(join(workspacePath, NOT_SENT_FOLDER), NOT_SENT_VERSION, hooks);
  }

  async load(): Promise<NotSent[]> {
    const ids = await this.#records.names();
    if (ids.length === 0) return [];
    const records = await this.#records.load(ids, (await import("./records")).notSentRecord);
    return [...records.values()].flatMap((record) => (typeof record === "object" ? record.notSent : []));
  }

  /** The images are copied, because a decision's own go when it ends. */
  async save(entry: NotSent): Promise<NotSent> {
    const contents = await Promise.all(
      entry.images.map((image) => this.images.read(image).catch(unlessMissing(undefined))),
    );
    const images = await Promise.all(contents.flatMap((bytes) => (bytes ? this.images.add(entry.id, bytes) : [])));
    const notSent = { ...entry, images };
    await this.#records.write(entry.id, { notSent });
    return notSent;
  }

  async remove(id: string): Promise<void> {
    await this.#records.remove(id);
    await this.images.removeAllOf(id);
  }
}
