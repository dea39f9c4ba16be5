import type { ServerResponse } from "node:http";
import { HEARTBEAT_MS, type ToPhone } from "../../protocol/phone-messages";

const NUDGE_AFTER_MS = 50;
/** A phone that reads nothing must not make us keep all that it is sent. */
const MOST_UNREAD_BYTES = 32 * 1024 * 1024;

/** Starts a stream of server-sent events on a response, and returns the way to send one. */
export function openEventStream(response: ServerResponse): (message: ToPhone) => void {
  const write = (text: string) => {
    if (response.writableLength > MOST_UNREAD_BYTES) response.destroy();
    else if (!response.writableEnded) response.write(text);
  };
  const heartbeat = setInterval(() => write(":\n\n"), HEARTBEAT_MS);
  // Some versions of Safari hold back the last chunk until another comes, so an empty one follows each message.
  const nudge = setTimeout(() => write(":\n\n"), NUDGE_AFTER_MS);
  response.on("close", () => [heartbeat, nudge].forEach(clearTimeout));
  // Proxies pass this type on at once, and hold back others.
  response.writeHead(200, { "content-type": "text/event-stream", "x-accel-buffering": "no" });
  return (message) => {
    write(`data: ${JSON.stringify(message)}\n\n`);
    nudge.refresh();
  };
}
