export interface Subscription {
  dispose(): void;
}

export class Emitter<Event = void> {
  readonly #listeners = new Set<(event: Event) => void>();

  readonly subscribe = (listener: (event: Event) => void): Subscription => {
    this.#listeners.add(listener);
    return { dispose: () => void this.#listeners.delete(listener) };
  };

  next(): Promise<Event> {
    return new Promise((resolve) => {
      const subscription = this.subscribe((event) => {
        subscription.dispose();
        resolve(event);
      });
    });
  }

  /** With `onError`, a listener that throws does not keep the event from the others. */
  emit(event: Event, onError?: (error: unknown) => void): void {
    for (const listener of this.#listeners) {
      try {
        listener(event);
      } catch (error) {
        if (!onError) throw error;
        onError(error);
      }
    }
  }
}
