export interface Subscription {
  dispose(): void;
}

export class Emitter<Event = void> {
  readonly #listeners = new Set<(event: Event) => void>();

  readonly subscribe = (listener: (event: Event) => void): Subscription => {
    this.#listeners.add(listener);
    return { dispose: () => void this.#listeners.delete(listener) };
  };

  emit(event: Event): void {
    for (const listener of this.#listeners) listener(event);
  }
}
