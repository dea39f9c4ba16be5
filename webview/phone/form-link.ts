import type { Typed } from "../../src/decisions/form";
import type { FromPage, ToPage } from "../../src/protocol/page-messages";
import type { Line, Outcome } from "./line";

/** The decision on screen, and what was typed into it that the editor may not have. */
interface Place {
  key: string;
  typed?: Typed;
}

const KEPT = "ask-user place";
const FAILURES: Record<Exclude<Outcome, "arrived">, string> = {
  "not sent": "Nothing was sent, because the editor cannot be reached. Try again once it is back.",
  refused: "Nothing was sent, because the editor could not take it. It may be too long.",
  unknown: "The connection broke just then. If this question stays open, nothing was sent: send it again.",
};

/** Stands where the editor does for the form: it carries the form's messages, and keeps its place while the line is down. */
export class FormLink {
  // A phone throws away a page that it has not shown for a while, and loads it again.
  #place: Place | undefined = JSON.parse(sessionStorage.getItem(KEPT) ?? "null") ?? undefined;
  #isShown = false;
  /** Stays up through a reconnection, until the person acts again or the form goes. */
  #failure: string | undefined;

  constructor(
    private readonly line: Line,
    private readonly onChange: () => void,
  ) {}

  get isWanted(): boolean {
    return this.#place !== undefined;
  }

  get isShown(): boolean {
    return this.#isShown;
  }

  open(key: string): void {
    this.goTo(key);
    void this.line.send({ type: "open", key });
  }

  /** Takes effect with the next connection. */
  goTo(key: string): void {
    if (key !== this.#place?.key) this.#keep({ key });
  }

  resume(): void {
    if (this.#place) void this.line.send({ type: "resume", ...this.#place });
  }

  /** Whether leaving would lose what was typed. */
  async hasUnsent(): Promise<boolean> {
    await this.line.send({ type: "ping" });
    return this.#place?.typed !== undefined;
  }

  leave(): void {
    this.#keep(undefined);
    this.#failure = undefined;
    this.#isShown = false;
    toForm({ type: "show", screen: { kind: "empty" } });
    void this.line.send({ type: "leave" });
    this.onChange();
  }

  fromEditor(message: ToPage): void {
    if (!this.#place) return;
    toForm(message);
    if (message.type !== "show" || message.screen.kind === "empty") return;
    const { key, kind } = message.screen;
    const isAnother = key !== this.#place.key || kind === "record";
    if (isAnother) {
      this.#keep({ key });
      this.#failure = undefined;
    }
    if (!this.#isShown || isAnother) scrollTo(0, 0);
    if (this.#failure) toForm({ type: "problem", text: this.#failure });
    this.#isShown = true;
    this.onChange();
    this.fromForm({ type: "presence", hasFocus: document.hasFocus(), hasRoom: true });
    if (this.#place.typed) this.fromForm({ type: "draft", key, typed: this.#place.typed });
  }

  fromForm(message: FromPage): void {
    if (!this.#isShown) return;
    if (message.type === "link" && /^(https?:\/\/|mailto:)/i.test(message.href))
      return void open(message.href, "_blank", "noopener,noreferrer");
    const place = "typed" in message ? this.#keep({ key: message.key, typed: message.typed }) : undefined;
    const isQuiet = message.type === "draft" || message.type === "presence";
    if (!isQuiet) this.#failure = undefined;
    const isStale = () => message.type === "draft" && this.#place?.key === message.key && this.#place !== place;
    void this.line.send({ type: "page", message }, isStale).then((outcome) => {
      if (outcome === "arrived") return place && this.#place === place && this.#keep({ key: place.key });
      if (!isQuiet) toForm({ type: "problem", text: (this.#failure = FAILURES[outcome]) });
      return undefined;
    });
  }

  #keep(place: Place | undefined): Place | undefined {
    this.#place = place;
    try {
      sessionStorage.setItem(KEPT, JSON.stringify(place ?? null));
    } catch {
      // A full storage costs only what a reload would have restored.
    }
    return place;
  }
}

function toForm(data: ToPage): void {
  dispatchEvent(new MessageEvent("message", { data }));
}
