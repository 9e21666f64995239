import type { Call } from "../../model/call.js";

/** The calls that somebody waits for, from when they are sent until they end. */
export class BusyCalls {
  readonly #open = new Set<Call>();
  #lastEnd = performance.now();

  get all(): Call[] {
    return [...this.#open];
  }

  /** For how long none has been under way. */
  get quietMs(): number {
    return this.#open.size > 0 ? 0 : performance.now() - this.#lastEnd;
  }

  begin(call: Call): void {
    this.#open.add(call);
  }

  /** Tells whether it was one of them. */
  end(call: Call): boolean {
    const wasOpen = this.#open.delete(call);
    if (wasOpen) this.#lastEnd = performance.now();
    return wasOpen;
  }

  /** Waits no longer for those that are under way. */
  forget(): void {
    this.#open.clear();
  }
}
