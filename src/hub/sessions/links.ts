import { Emitter } from "../../base/emitter";
import type { Caller } from "../../decisions/caller";
import type { ChannelToClient } from "../../protocol/hub-messages";

/** A client that takes messages and Stop to some sessions. Each report of it is a new object. */
export interface Link {
  /** It stays the same through a change of hub. */
  id: string;
  callers: Caller[];
  channel: ChannelToClient;
}

export class Links {
  readonly #byChannel = new Map<ChannelToClient, Link>();
  readonly #changed = new Emitter();
  readonly onChange = this.#changed.subscribe;
  readonly #lost = new Emitter();
  /** A link's connection has closed, as it does when its agent is killed. */
  readonly onLost = this.#lost.subscribe;

  set(link: Link): void {
    const { channel } = link;
    if (!this.#byChannel.has(channel))
      void channel.closed.then(() => {
        this.#byChannel.delete(channel);
        this.#changed.emit();
        this.#lost.emit();
      });
    this.#byChannel.set(channel, link);
    this.#changed.emit();
  }

  /** Two processes can have one conversation open. Its link is that of the one which reported last. */
  to({ id, pid }: Caller): Link | undefined {
    const isSame = (other: Caller) => other.id === id && (pid === undefined || (other.pid ?? pid) === pid);
    return [...this.#byChannel.values()].findLast(({ callers }) => callers.some(isSame));
  }
}
