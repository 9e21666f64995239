/** One run of some work, shared by everyone who waits for it. It is abandoned when the last of them leaves. */
export class Flight<T> {
  readonly startedAt = performance.now();
  private readonly controller = new AbortController();
  private readonly result: Promise<T>;
  private waiting = 0;
  private landed = false;

  constructor(work: (signal: AbortSignal) => Promise<T>) {
    this.result = work(this.controller.signal).finally(() => {
      this.landed = true;
    });
  }

  /** False once it has ended or been abandoned: a newcomer then needs a flight of their own. */
  get joinable(): boolean {
    return !this.landed && !this.controller.signal.aborted;
  }

  /** Waits for the result, or until `signal` fires. The last to leave also waits for the work to stop. */
  join(signal: AbortSignal): Promise<T> {
    this.waiting++;
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        if (--this.waiting > 0) reject(signal.reason);
        else this.controller.abort(signal.reason);
      };
      signal.addEventListener("abort", leave);
      this.result.then(resolve, reject).finally(() => signal.removeEventListener("abort", leave));
    });
  }
}
