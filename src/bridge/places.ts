import { readFileSync } from "node:fs";
import { rm, stat } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { nameFor } from "../base/digest";
import { serial } from "../base/serial";
import { listFolder, makePrivateFolder, replaceFile } from "../base/files";
import { decode, encode } from "../base/versioned";
import type { Caller } from "../decisions/lifecycle";
import type { Subject } from "./subject";

export const CLIENT_FORM = "client-form";

const PLACES_VERSION = 1;
const place = z.object({
  /** Missing while a window may have taken a decision but has not yet said under which id. */
  id: z.string().optional(),
  workspace: z.string(),
  workflow: z.string().optional(),
  contentHash: z.string().optional(),
  /** Stands for all that was asked, with its scope. */
  request: z.string().optional(),
  finished: z.boolean(),
  /** A call whose window went away under it. It may be on record as having collected an answer that it never got. */
  cutOffCall: z.object({ id: z.string(), firstSentAt: z.number() }).optional(),
});
const placesRecord = z.object({ places: z.array(place) });
type Place = z.infer<typeof place>;
export type CutOffCall = NonNullable<Place["cutOffCall"]>;

const KEEP_FINISHED = 200;
const KEEP_FILE_MS = 90 * 24 * 3_600_000;

/** Which workspace took each of a caller's decisions. A conversation outlives its bridge, so this is also on disk. */
export class Places {
  readonly #byCaller = new Map<string, Place[]>();
  readonly #inTurn = serial();
  readonly #path: string;
  #isSwept = false;

  /** A conversation's hooks run beside its bridge, so they keep a file of their own, named by `suffix`. */
  constructor(
    home: string,
    private readonly suffix = "",
  ) {
    this.#path = join(home, "callers");
  }

  of(callerId: string): Place[] {
    const places = this.#byCaller.get(callerId) ?? this.#read(callerId);
    this.#byCaller.set(callerId, places);
    return places;
  }

  find(callerId: string, { id, supersedes, workflow, contentHash }: Subject): string | undefined {
    const places = this.of(callerId);
    const isRelated = (each: Place) =>
      (workflow !== undefined && each.workflow === workflow) ||
      (id === undefined && contentHash !== undefined && each.contentHash === contentHash);
    const found =
      withId(places, id) ?? withId(places, supersedes) ?? places.find((each) => !each.finished && isRelated(each));
    return found?.workspace;
  }

  /** The place of the very decision that a call is about, if the last call about it was cut off. */
  cutOff(callerId: string, subject: Subject): Place | undefined {
    const places = this.of(callerId);
    const cutOff = places.filter(({ cutOffCall }) => cutOffCall !== undefined);
    if (cutOff.length === 0) return undefined;
    const request = subject.id === undefined ? requestOf(subject) : withId(places, subject.id)?.request;
    return cutOff.findLast((each) =>
      each.id !== undefined && subject.id !== undefined
        ? each.id === subject.id
        : request !== undefined && each.request === request,
    );
  }

  note(
    { id: callerId, conversation }: Caller,
    subject: Subject,
    noted: Omit<Place, "workflow" | "contentHash" | "request">,
  ): void {
    const before = this.of(callerId);
    const { workflow, contentHash, request } = withId(before, noted.id) ?? { ...subject, request: requestOf(subject) };
    const others = before
      .filter((each) => (each.id === undefined ? each.contentHash !== contentHash : each.id !== noted.id))
      .map((each) => (each === withId(before, subject.supersedes) ? { ...each, finished: true } : each));
    const forgotten = new Set(others.filter(({ finished }) => finished).slice(0, -KEEP_FINISHED));
    this.#byCaller.set(callerId, [
      ...others.filter((each) => !forgotten.has(each)),
      { ...noted, workflow, contentHash, request },
    ]);
    // Without the file, a restarted bridge still finds the window that its folder leads to.
    if (conversation !== undefined) this.#inTurn(() => this.#write(callerId)).catch(() => {});
  }

  /** Resolves once everything noted so far is written. */
  flush(): Promise<void> {
    return this.#inTurn(async () => {});
  }

  #read(callerId: string): Place[] {
    try {
      const record = decode(PLACES_VERSION, placesRecord, readFileSync(this.#file(callerId), "utf8"));
      return typeof record === "string" ? [] : record.places;
    } catch {
      return [];
    }
  }

  async #write(callerId: string): Promise<void> {
    await makePrivateFolder(this.#path);
    const places = this.of(callerId).filter(({ workspace }) => workspace !== CLIENT_FORM);
    await replaceFile(this.#file(callerId), encode(PLACES_VERSION, { places }), { durable: false });
    if (this.#isSwept) return;
    this.#isSwept = true;
    for (const name of await listFolder(this.#path)) {
      const file = join(this.#path, name);
      if (Date.now() - (await stat(file)).mtimeMs > KEEP_FILE_MS) await rm(file, { force: true });
    }
  }

  #file(callerId: string): string {
    return join(this.#path, `${nameFor(callerId)}${this.suffix}.json`);
  }
}

function requestOf({ contentHash, scopeDigest = "", supersedes = "" }: Subject): string | undefined {
  return contentHash && nameFor(contentHash, scopeDigest, supersedes);
}

function withId(places: Place[], id: string | undefined): Place | undefined {
  return id === undefined ? undefined : places.find((each) => each.id === id);
}
