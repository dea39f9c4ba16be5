import type { Log } from "../base/log";
import { connectToHub } from "../hub/connect";
import { closedFor, Terms, thisMachine } from "../hub/terms";
import type { ChannelToHub } from "../protocol/hub-messages";

const CHECK_TERM_MS = 500;

/** A bridge's one connection to the hub, made when a call needs it. */
export class HubConnection {
  #current: { channel: ChannelToHub; isReplaced(): boolean } | undefined;
  #connecting: Promise<void> | undefined;

  constructor(
    private readonly home: string,
    private readonly log: Log,
  ) {}

  /** Resolves with nothing if there is no hub. Otherwise `use` runs, and rejects with `ConnectionClosed` if it goes. */
  async use<Result>(use: (hub: ChannelToHub) => Promise<Result>): Promise<Result | undefined> {
    if (this.#current?.channel.isClosed !== false) {
      await (this.#connecting ??= this.#connect().finally(() => (this.#connecting = undefined)));
    }
    if (!this.#current) return undefined;
    // A frozen hub keeps its connections open, so only the term tells that it has been replaced.
    const watch = setInterval(() => this.#closeIfReplaced(), CHECK_TERM_MS);
    return use(this.#current.channel).finally(() => clearInterval(watch));
  }

  /** How long ago this machine's last hub closed. It is Infinity if there has never been one. */
  closedFor(): number {
    const term = new Terms(this.home).newest();
    return term ? closedFor(term) : Infinity;
  }

  close(): void {
    this.#current?.channel.close();
  }

  #closeIfReplaced(): void {
    try {
      if (this.#current?.isReplaced()) this.close();
    } catch (error) {
      this.log("The hub's term could not be read.", { error });
    }
  }

  async #connect(): Promise<void> {
    this.#current = undefined;
    for (const terms of Terms.ofAllMachines(this.home)) {
      const term = terms.newest();
      const channel = term && (await connectToHub(term));
      if (channel) return void (this.#current = { channel, isReplaced: () => !terms.isHeldBy(term.socket) });
      // A hub that was killed could not say so. Another machine's only looks dead from here.
      if (terms.machine === thisMachine() && term && term.closedAt === undefined)
        await terms.markClosed(term).catch((error: unknown) => this.log("A dead hub could not be noted.", { error }));
    }
  }
}
