/** Past this, the sender is paused. It is large so that a delay does not also throttle a reply of ordinary size. */
const CAPACITY_BYTES = 16 * 1024 * 1024;

interface Delayed {
  /** On the `performance.now()` clock. */
  due: number;
  size: number;
  deliver: () => void;
}

/** Delivers things in order, each a set time after it arrived. */
export class DelayLine {
  #queue: Delayed[] = [];
  #bytes = 0;
  #timer: NodeJS.Timeout | undefined;

  /** `onRoom` is called whenever something has left the line. */
  constructor(private readonly onRoom: () => void) {}

  get empty(): boolean {
    return this.#queue.length === 0;
  }

  get full(): boolean {
    return this.#bytes > CAPACITY_BYTES;
  }

  push(delayMs: number, size: number, deliver: () => void): void {
    this.#queue.push({ due: performance.now() + delayMs, size, deliver });
    this.#bytes += size;
    this.#arm();
  }

  /** Delivers everything now. */
  flush(): void {
    this.#release(Number.POSITIVE_INFINITY);
  }

  /** Drops everything. */
  clear(): void {
    this.#queue = [];
    this.#bytes = 0;
    this.flush();
  }

  #arm(): void {
    const [next] = this.#queue;
    if (!next) return;
    this.#timer ??= setTimeout(() => this.#release(performance.now()), Math.max(0, next.due - performance.now()));
  }

  #release(now: number): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const waiting = this.#queue.findIndex(({ due }) => due > now);
    const released = this.#queue.splice(0, waiting < 0 ? this.#queue.length : waiting);
    for (const { size } of released) this.#bytes -= size;
    for (const { deliver } of released) deliver();
    this.#arm();
    this.onRoom();
  }
}
