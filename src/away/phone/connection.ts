import * as z from "zod";
import type { Subscription } from "../../base/emitter";
import { messageOf } from "../../base/errors";
import { serial } from "../../base/serial";
import type { Desk } from "../../decisions/desk/desk";
import { fromPageSchema } from "../../protocol/page-schema";
import { HEARTBEAT_MS, type FromPhone, type ToPhone } from "../../protocol/phone-messages";
import { typedSchema } from "../../storage/records";
import { newSecret, type Device } from "./pairings";
import { phoneDesk } from "./phone-desk";
import { rowGroupsOf } from "./rows";
import { Visit, type VisitParts } from "./visit";

const key = z.string().max(100);
export const fromPhoneSchema: z.ZodType<FromPhone> = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["open", "stopRun"]), key }),
  z.object({ type: z.literal("resume"), key, typed: typedSchema.optional() }),
  z.object({ type: z.enum(["leave", "ping"]) }),
  z.object({ type: z.literal("page"), message: fromPageSchema }),
]);

export interface ConnectionParts extends Pick<VisitParts, "findPast"> {
  desk: Desk;
  device: Device;
  write(message: ToPhone): void;
  hangUp(): void;
}

const LIST_AFTER_MS = 50;

/** One open page of a paired browser. */
export class Connection {
  readonly id = newSecret();
  readonly device: Device;
  /** The paths of the images that this page has been shown, by the secret name under which it may load each. */
  readonly images = new Map<string, string>();
  readonly #inTurn = serial();
  readonly #subscription: Subscription;
  readonly #heartbeat = setInterval(() => this.send({ type: "heartbeat" }), HEARTBEAT_MS);
  #listDue: NodeJS.Timeout | undefined;
  #listed = "";
  #visit: Visit | undefined;
  #isClosed = false;

  constructor(private readonly parts: ConnectionParts) {
    this.device = parts.device;
    this.#subscription = parts.desk.onChange(() => (this.#listDue ??= setTimeout(() => this.#list(), LIST_AFTER_MS)));
    this.send({ type: "hello", connection: this.id, device: this.device.name });
    this.#list();
  }

  /** Resolves once the message has had its effect, or the page has been told why not. */
  receive(message: FromPhone): Promise<void> {
    return this.#inTurn(async () => (this.#isClosed ? undefined : this.#handle(message))).catch((error: unknown) =>
      this.send({ type: "page", message: { type: "problem", text: messageOf(error) } }),
    );
  }

  send(message: ToPhone): void {
    if (!this.#isClosed) this.parts.write(message);
  }

  close(): Promise<void> {
    if (!this.#isClosed) this.parts.hangUp();
    this.#isClosed = true;
    this.#subscription.dispose();
    clearInterval(this.#heartbeat);
    clearTimeout(this.#listDue);
    return this.#inTurn(() => this.#leave());
  }

  async #handle(message: FromPhone): Promise<void> {
    switch (message.type) {
      case "open":
        return (await this.#newVisit()).choose(message.key);
      case "resume":
        return (await this.#newVisit()).resume(message.key, message.typed);
      case "leave":
        return this.#leave();
      case "ping":
        return;
      case "stopRun":
        return this.parts.desk.act({ type: "stopRun", key: message.key });
      case "page":
        if (!this.#visit) throw new Error("Nothing was sent. Open the decision again.");
        return this.#visit.receive(message.message);
    }
  }

  async #newVisit(): Promise<Visit> {
    await this.#leave();
    return (this.#visit = new Visit({
      desk: phoneDesk(this.parts.desk),
      device: this.device.name,
      findPast: this.parts.findPast,
      imageSource: (path) => `images/${this.#nameOfImage(path)}`,
      send: (message) => this.send(message),
    }));
  }

  async #leave(): Promise<void> {
    await this.#visit?.end();
    this.#visit = undefined;
    this.images.clear();
  }

  #nameOfImage(path: string): string {
    const [name = newSecret()] = [...this.images].find(([, each]) => each === path) ?? [];
    this.images.set(name, path);
    return name;
  }

  #list(): void {
    this.#listDue = undefined;
    const groups = rowGroupsOf(this.parts.desk);
    const listed = JSON.stringify(groups);
    if (listed !== this.#listed) this.send({ type: "inbox", groups });
    this.#listed = listed;
  }
}
