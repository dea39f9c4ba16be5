import { Emitter } from "../base/emitter";

/** Work that the extension does for the person, such as a Codex plan or job. */
export interface Run {
  id: string;
  title: string;
  /** A few words, such as "planning" or "waiting for you". */
  doing: string;
  startedAt: number;
  /** The file that holds its transcript, so that any window can follow it. */
  transcript: string;
}

/** The runs of one window that have not ended. */
export class Runs {
  readonly #running = new Map<string, { run: Run; stop(): void }>();
  readonly #changed = new Emitter();
  readonly onChange = this.#changed.subscribe;

  all(): Run[] {
    return Array.from(this.#running.values(), ({ run }) => run);
  }

  track(run: Run, stop: () => void): { report(this: void, doing: string): void; end(this: void): void } {
    const tracked = { run, stop };
    this.#running.set(run.id, tracked);
    this.#changed.emit();
    return {
      report: (doing) => {
        tracked.run = { ...run, doing };
        this.#changed.emit();
      },
      end: () => {
        this.#running.delete(run.id);
        this.#changed.emit();
      },
    };
  }

  stop(id: string): void {
    this.#running.get(id)?.stop();
  }
}
