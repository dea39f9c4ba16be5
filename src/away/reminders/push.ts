import { setTimeout as delay } from "node:timers/promises";
import { unescape } from "node:querystring";
import { withTimeLimit } from "../../base/time-limit";
import { readAddress } from "../address";
import type { AwaySettings } from "../settings";
import { withoutMarkup, type Message } from "./message";

export interface Target {
  kind: "ntfy" | "webhook";
  address: string;
}

/** A token belongs to one server, so a changed address never receives another's. */
export type TokenOf = (origin: string) => PromiseLike<string | undefined>;

export interface Patience {
  replySeconds: number;
  pausesMs: number[];
}

const PATIENCE: Patience = { replySeconds: 15, pausesMs: [5_000, 20_000, 60_000] };
const LONGEST_PAUSE_MS = 300_000;

/** A failure that may pass. */
class Setback extends Error {
  constructor(
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

export function targetsOf({ ntfyUrl, webhookUrl }: AwaySettings): Target[] {
  const all = [
    { kind: "ntfy", address: ntfyUrl ?? "" },
    { kind: "webhook", address: webhookUrl ?? "" },
  ] as const;
  return all.filter(({ address }) => address !== "");
}

export function urlOf({ kind, address }: Target): URL {
  const url = readAddress(address, `askUser.away.${kind}Url`);
  if (kind === "webhook") return url;
  url.pathname = url.pathname.replace(/\/+$/, "");
  if (url.pathname !== "/") return url;
  throw new Error("askUser.away.ntfyUrl must name a server and a topic, as https://ntfy.sh/my-topic does.");
}

interface Delivery {
  tokenOf: TokenOf;
  signal?: AbortSignal;
  patience?: Patience;
}

/** Tries again after a setback, for as long as the push is still wanted. */
export async function pushPatiently(
  target: Target,
  message: Message,
  delivery: Delivery & { isWanted(): boolean },
): Promise<void> {
  const { signal, patience = PATIENCE } = delivery;
  for (let attempt = 0; attempt === 0 || delivery.isWanted(); attempt++) {
    try {
      return await push(target, message, delivery);
    } catch (error) {
      const pause = patience.pausesMs[attempt];
      if (!(error instanceof Setback) || pause === undefined) throw error;
      await delay(Math.min(Math.max(pause, error.retryAfterMs), LONGEST_PAUSE_MS), undefined, { signal, ref: false });
    }
  }
}

/** One try. An error names only the server: the rest of an address is as good as a password. */
export async function push(target: Target, message: Message, delivery: Delivery): Promise<void> {
  const { tokenOf, signal, patience = PATIENCE } = delivery;
  const url = urlOf(target);
  const token = await tokenOf(url.origin);
  const login = (url.username || url.password) && Buffer.from(unescape(`${url.username}:${url.password}`));
  const authorization = token ? `Bearer ${token}` : login && `Basic ${login.toString("base64")}`;
  url.username = url.password = "";
  const { type, body } = target.kind === "ntfy" ? forNtfy(url, message) : forWebhook(message);

  const response = await withTimeLimit(patience.replySeconds, (timeUp) =>
    fetch(url, {
      method: "POST",
      headers: { "content-type": type, ...(authorization && { authorization }) },
      body,
      redirect: "manual",
      signal: signal ? AbortSignal.any([signal, timeUp]) : timeUp,
    }).catch((error: unknown) => {
      const code: unknown = Object(Object(error).cause).code;
      const why = typeof code === "string" ? ` (${code})` : "";
      throw new Setback(`${url.host} ${timeUp.aborted ? "did not reply in time" : `could not be reached${why}`}.`);
    }),
  );
  await response.body?.cancel().catch(() => {});
  const { ok, status, headers } = response;
  if (ok) return;
  const replied = `${url.host} replied with status ${status}.`;
  if (status === 408 || status === 429 || status >= 500)
    throw new Setback(replied, Number(headers.get("retry-after")) * 1000 || 0);
  if (status === 401 || status === 403) throw new Error(`${replied} Give it a token with Ask User: Set a Push Token.`);
  throw new Error(`${replied} Check askUser.away.${target.kind}Url${status < 400 ? ", which leads elsewhere" : ""}.`);
}

function forNtfy(url: URL, { title, body, link }: Message) {
  url.searchParams.set("title", title);
  if (link) url.searchParams.set("click", link);
  return { type: "text/plain; charset=utf-8", body };
}

function forWebhook({ title, body, link, decisions }: Message) {
  const text = withoutMarkup([body, link].filter(Boolean).join("\n"));
  return { type: "application/json", body: JSON.stringify({ title, message: body, text, url: link, decisions }) };
}
