/** Runs `work`, and calls `cancel` if `signal` aborts meanwhile. Settles only when the work does. */
export async function cancellable<T>(signal: AbortSignal, cancel: () => void, work: () => Promise<T>): Promise<T> {
  const listener = (): void => {
    try {
      cancel();
    } catch {
      // Closing twice throws in some drivers, and a throw from an abort listener would end the process.
    }
  };
  signal.addEventListener("abort", listener);
  try {
    if (signal.aborted) listener();
    signal.throwIfAborted();
    return await work();
  } finally {
    signal.removeEventListener("abort", listener);
  }
}

/** Stops waiting for `work` when `signal` aborts. The work itself goes on. */
export function untilAborted<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** A listener for errors that reach us another way too. Left unheard, they would end the process. */
export function ignore(): void {}
