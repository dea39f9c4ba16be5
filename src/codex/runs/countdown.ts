import { toTimerMs } from "../../base/time-limit";

/** A time limit that does not run while a person is being waited for. */
export class Countdown {
  #leftMs: number;
  #running: { since: number; timer: NodeJS.Timeout } | undefined;

  constructor(
    private readonly seconds: number,
    private readonly onExpired: () => void,
  ) {
    this.#leftMs = toTimerMs(seconds);
  }

  run(isRunning: boolean): void {
    if (this.#running) {
      clearTimeout(this.#running.timer);
      this.#leftMs -= Date.now() - this.#running.since;
    }
    this.#running = isRunning
      ? { since: Date.now(), timer: setTimeout(this.onExpired, Math.max(this.#leftMs, 0)) }
      : undefined;
  }

  refill(): void {
    const wasRunning = this.#running !== undefined;
    this.run(false);
    this.#leftMs = toTimerMs(this.seconds);
    this.run(wasRunning);
  }
}
