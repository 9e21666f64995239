/** Lets a few jobs run at once, and the rest in order of arrival. */
export class Queue {
  private readonly waiting = new Set<() => void>();

  constructor(private free: number) {}

  get full(): boolean {
    return this.free === 0;
  }

  /** Runs `job` in its turn. A job whose signal fires while it waits never runs. */
  async run<T>(signal: AbortSignal, job: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    if (this.full) await this.turn(signal);
    else this.free--;
    try {
      return await job();
    } finally {
      const [next] = this.waiting;
      if (next) next();
      else this.free++;
    }
  }

  private turn(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const wake = (): void => {
        this.waiting.delete(wake);
        resolve();
      };
      this.waiting.add(wake);
      signal.addEventListener("abort", () => this.waiting.delete(wake) && reject(signal.reason));
    });
  }
}
