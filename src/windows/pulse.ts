import { Emitter } from "../base/emitter";
import { SILENT_AFTER_MS } from "../protocol/window-entry";

const TICKS = 40;

/**
 * Whether this extension host still has its window: after a browser crash it lives on without one. A busy window
 * replies late and a lost one never, so only a long silence counts, and it counts only until the window replies.
 */
export class Pulse {
  isSilent = false;
  #check: Promise<boolean> | undefined;
  readonly #changed = new Emitter();
  readonly onChange = this.#changed.subscribe;

  constructor(
    private readonly ping: () => PromiseLike<unknown>,
    private readonly patienceMs = SILENT_AFTER_MS,
  ) {}

  confirm(): Promise<boolean> {
    return (this.#check ??= new Promise((resolve) => {
      // Counted in ticks, so that the time for which this host itself was blocked or asleep is not held against it.
      let ticks = 0;
      const timer = setInterval(() => {
        if (++ticks < TICKS) return;
        clearInterval(timer);
        resolve(false);
        this.#set(true);
      }, this.patienceMs / TICKS).unref();
      const replied = () => {
        clearInterval(timer);
        this.#check = undefined;
        resolve(true);
        if (this.isSilent) this.#set(false);
      };
      this.ping().then(replied, replied);
    }));
  }

  #set(isSilent: boolean): void {
    this.isSilent = isSilent;
    this.#changed.emit();
  }
}
