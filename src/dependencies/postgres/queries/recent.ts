/** What an entry costs beside its key. */
const OVERHEAD = 100;

/** A map that forgets its oldest entries once its keys add up to `capacity` characters. */
export class Recent<T> {
  readonly #entries = new Map<string, T>();
  #size = 0;

  constructor(private readonly capacity: number) {}

  /** The value under `key`, made now if there is none. */
  remember(key: string, make: () => T): T {
    const known = this.#entries.get(key);
    if (known !== undefined) return known;
    const value = make();
    this.#entries.set(key, value);
    this.#size += key.length + OVERHEAD;
    // Half at a time, because finding the oldest entry of a map gets slower with each one deleted before it.
    if (this.#size > this.capacity) this.#shrinkTo(this.capacity / 2);
    return value;
  }

  clear(): void {
    this.#shrinkTo(0);
  }

  forget(key: string): void {
    if (this.#entries.delete(key)) this.#size -= key.length + OVERHEAD;
  }

  #shrinkTo(size: number): void {
    for (const key of this.#entries.keys()) {
      if (this.#size <= size) return;
      this.forget(key);
    }
  }
}
