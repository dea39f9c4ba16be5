import { createParser } from "eventsource-parser";
import { CHALLENGE, HEARTBEAT_MS, type FromPhone, type ToPhone } from "../../src/protocol/phone-messages";

interface LineEvents {
  onMessage(message: ToPhone): void;
  onLost(): void;
}

/** "unknown" is a message that left, with no word of whether it arrived. */
export type Outcome = "arrived" | "not sent" | "refused" | "unknown";

const RETRY_MS = [250, 500, 1_000, 2_000];
const LAST_RETRY_MS = 3_000;

/** The connection to the editor. It comes back by itself, and never sends again what was meant for an earlier one. */
export class Line {
  readonly #headers: HeadersInit;
  #attempt = new AbortController();
  #connection: string | undefined;
  #sending: Promise<unknown> = Promise.resolve();
  #timer: number | undefined;
  #failures = 0;

  constructor(
    credential: string,
    private readonly events: LineEvents,
  ) {
    this.#headers = { authorization: `Bearer ${credential}` };
    // A connection that slept may be dead without knowing it.
    document.addEventListener("visibilitychange", () => document.hidden || this.#check());
    addEventListener("online", () => this.#check());
    addEventListener("offline", () => this.#attempt.abort());
    void this.#listen();
  }

  /** In order. A message that `isStale` by its turn is left out. */
  send(message: FromPhone, isStale = () => false): Promise<Outcome> {
    const connection = this.#connection;
    const attempt = this.#attempt;
    const outcome = this.#sending.then(async (): Promise<Outcome> => {
      if (connection === undefined || attempt.signal.aborted || isStale()) return "not sent";
      const request = { method: "POST", headers: this.#headers, body: JSON.stringify(message), signal: attempt.signal };
      // A network failure has no status, and ends below as "unknown".
      const status = (await fetch(`messages/${connection}`, request).catch(() => undefined))?.status;
      if (status === 204) return "arrived";
      if (status === 400 || status === 413) return "refused";
      attempt.abort();
      return status === 401 || status === 410 ? "not sent" : "unknown";
    });
    this.#sending = outcome;
    return outcome;
  }

  #check(): void {
    const attempt = this.#attempt;
    if (attempt.signal.aborted) return;
    const timer = setTimeout(() => attempt.abort(), 4_000);
    void this.send({ type: "ping" }).then((outcome) => outcome === "arrived" && clearTimeout(timer));
  }

  async #listen(): Promise<void> {
    const attempt = (this.#attempt = new AbortController());
    // However the stream ended, the page shows that the connection is lost, and connects again.
    const status = await this.#read(attempt).catch(() => undefined);
    attempt.abort();
    clearTimeout(this.#timer);
    this.#connection = undefined;
    if (status === "revoked") return this.events.onMessage({ type: "revoked" });
    this.events.onLost();
    setTimeout(() => void this.#listen(), RETRY_MS[this.#failures++] ?? LAST_RETRY_MS);
  }

  async #read(attempt: AbortController): Promise<"revoked" | undefined> {
    const expectMore = () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => attempt.abort(), HEARTBEAT_MS * 2.5);
    };
    expectMore();
    const response = await fetch("events", { headers: this.#headers, signal: attempt.signal });
    // A tunnel whose own sign-in has run out says 401 too, and that must not cost the pairing.
    if (response.headers.get("www-authenticate") === CHALLENGE) return "revoked";
    if (!response.ok || !response.body) return undefined;
    const received: ToPhone[] = [];
    const parser = createParser({ onEvent: ({ data }) => received.push(JSON.parse(data)) });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      // Every chunk is a sign of life: on a slow network, one large message can take longer than the timeout.
      expectMore();
      parser.feed(chunk.value);
      for (const message of received.splice(0)) {
        if (message.type === "revoked") return "revoked";
        this.#take(message);
      }
    }
    return undefined;
  }

  #take(message: ToPhone): void {
    if (message.type === "hello") {
      this.#connection = message.connection;
      this.#failures = 0;
    }
    this.events.onMessage(message);
  }
}
