import { join } from "node:path";
import { NotFlushed } from "../base/files";
import { Unconfirmed } from "../decisions/desk/desk";
import type { Draft } from "../decisions/form";
import {
  canTakeBack,
  isCollectedBy,
  isOpen,
  isReplied,
  isRoutine,
  settledAt,
  type Decision,
} from "../decisions/lifecycle";
import { plural } from "../base/visible-text";
import type { Store, Stored } from "../decisions/store";
import { History } from "./history";
import { Images } from "./images";
import type { Mirror } from "./mirror";
import { RecordFolder, type StorageHooks } from "./record-folder";
import { decode } from "../base/versioned";
import { DECISION_VERSION, DRAFT_VERSION } from "./versions";
import { hasCode, messageOf } from "../base/errors";
import { LIMITS } from "../decisions/limits";

const MAY_COUNT = "Your reply may have been sent: the disk failed while saving it, and it could count after a reload.";

/** A workspace's decisions on disk. Each change is fsynced here first; workspace state follows behind. */
export class Journal implements Store {
  readonly images: Images;
  readonly history: History;
  readonly #routine: History;
  readonly #live: RecordFolder;
  readonly #drafts: RecordFolder;

  constructor(
    path: string,
    private readonly mirror: Mirror,
    private readonly hooks: StorageHooks,
    historyLimit?: number,
  ) {
    this.images = new Images(join(path, "images"));
    this.history = new History(
      new RecordFolder(join(path, "history"), DECISION_VERSION, hooks),
      this.images,
      historyLimit,
    );
    const routine = new RecordFolder(join(path, "routine"), DECISION_VERSION, hooks);
    this.#routine = new History(routine, this.images, LIMITS.routineHistory);
    this.#live = new RecordFolder(join(path, "live"), DECISION_VERSION, hooks);
    this.#drafts = new RecordFolder(join(path, "drafts"), DRAFT_VERSION, hooks);
  }

  async load(): Promise<Stored[]> {
    for (const history of [this.history, this.#routine]) history.dropIndex();
    const keys = await this.#live.names();
    // With nothing pending, neither the schemas nor the history are loaded.
    const stored = keys.length + this.mirror.records().length > 0 ? await this.#merge(keys) : [];
    this.mirror.reset(stored);
    return stored;
  }

  async save(decision: Decision, before?: Decision): Promise<void> {
    try {
      await this.#write(decision);
    } catch (error) {
      // A write can fail after its rename. What was reported as not saved must not turn up at the next load.
      await this.#undo(decision, before).catch(() => {
        const isReply = before !== undefined && isOpen(before) && isReplied(decision);
        if (isReply && error instanceof NotFlushed) throw new Unconfirmed(`${MAY_COUNT} ${error.message}`);
      });
      throw error;
    }
    this.mirror.put(decision);
    // The change is safe by now. If tidying fails or is cut off, the next load finishes it.
    if (!isOpen(decision) && !canTakeBack(decision)) setImmediate(() => void this.#tidy(decision).catch(() => {}));
  }

  async saveDraft(key: string, draft: Draft): Promise<void> {
    this.mirror.putDraft(key, draft);
    await this.#drafts.write(key, { draft });
  }

  async remove(key: string): Promise<void> {
    await this.#live.remove(key);
    this.mirror.remove(key);
  }

  async findInHistory(callerId: string, id: string): Promise<Decision | undefined> {
    return (await this.history.find(callerId, id)) ?? this.#routine.find(callerId, id);
  }

  findCollectedBy(callId: string, since: number): Promise<Decision | undefined> {
    return this.history.findSince(since, (decision) => isCollectedBy(decision, callId));
  }

  #historyFor(decision: Decision): History {
    return isRoutine(decision) ? this.#routine : this.history;
  }

  #write(decision: Decision): Promise<void> {
    const settled = settledAt(decision);
    return settled === undefined
      ? this.#live.write(decision.key, { decision })
      : this.#historyFor(decision).add(decision, settled);
  }

  async #undo(decision: Decision, before: Decision | undefined): Promise<void> {
    const isSettled = (each: Decision) => settledAt(each) !== undefined;
    if (!before) await this.#live.remove(decision.key);
    else if (isSettled(decision) && !isSettled(before)) await this.#historyFor(decision).takeOut(decision.key);
    else await this.#write(before);
  }

  async #tidy(decision: Decision): Promise<void> {
    await this.#drafts.remove(decision.key);
    if (!isReplied(decision)) await this.images.removeAllOf(decision.key);
    if (settledAt(decision) === undefined) return;
    await this.#live.remove(decision.key);
    await this.#historyFor(decision).prune();
  }

  /** Waiting will not mend this, so the rest loads. Any other error fails the load, which is tried again. */
  readonly #unlessForbidden = (error: unknown): "forbidden" => {
    if (!hasCode(error, "EACCES", "EISDIR")) throw error;
    this.hooks.warn(`A record cannot be read, and was left as it is. ${messageOf(error)}`);
    return "forbidden";
  };

  /** Merges the journal and workspace state by revision. */
  async #merge(keys: string[]): Promise<Stored[]> {
    const { decisionRecord, draftRecord } = await import("./records");
    await Promise.all([this.#live.flush(), this.history.flush(), this.#routine.flush()]);
    const inHistory = new Set([...(await this.history.keys()), ...(await this.#routine.keys())]);
    const merged = new Map<string, Stored>();
    const skipped = new Map<string, "newer" | "forbidden">();

    for (const key of keys) {
      if (inHistory.has(key)) await this.#live.remove(key);
      const record = await this.#live.read(key, decisionRecord).catch(this.#unlessForbidden);
      if (typeof record === "string") skipped.set(key, record);
      else if (record) merged.set(key, record);
    }
    const newer = [...skipped.values()].filter((why) => why === "newer").length;
    if (newer > 0) this.hooks.warn(`${plural(newer, "decision")} saved by a newer Ask User: update to see.`);

    const forgottenUntil = await this.history.forgottenUntil();
    for (const json of this.mirror.records()) {
      const copy = decode(DECISION_VERSION, decisionRecord, json);
      if (typeof copy === "string") continue;
      const { key, revision, createdAt } = copy.decision;
      // Workspace state can be old. It must not bring back a decision that has since ended.
      if (skipped.has(key) || inHistory.has(key) || (!keys.includes(key) && createdAt <= forgottenUntil)) continue;
      const journalled = merged.get(key)?.decision;
      const isAhead = !journalled || (isOpen(journalled) && revision > journalled.revision);
      merged.set(key, { decision: isAhead ? copy.decision : journalled, draft: copy.draft });
      // If this fails the copy is still in workspace state, and the next change reports the failure.
      if (isAhead) await this.#live.write(key, { decision: copy.decision }).catch(() => {});
    }

    for (const key of await this.#drafts.names()) {
      const stored = merged.get(key);
      if (!stored && !skipped.has(key)) await this.#drafts.remove(key);
      const record = stored && (await this.#drafts.read(key, draftRecord).catch(this.#unlessForbidden));
      if (stored && typeof record === "object") stored.draft = record.draft;
    }
    return [...merged.values()];
  }
}
