/** Runs work once fewer than `capacity` pieces are under way, first come first served. It may give up its place early. */
export type Limiter = <T>(work: (makeRoom: () => void) => Promise<T>) => Promise<T>;

export function createLimiter(capacity: number): Limiter {
  const waiting: (() => void)[] = [];
  let free = capacity;
  return async (work) => {
    if (free > 0) free--;
    else await new Promise<void>((resolve) => waiting.push(resolve));
    let hasPlace = true;
    const makeRoom = (): void => {
      if (!hasPlace) return;
      hasPlace = false;
      const next = waiting.shift();
      if (next) next();
      else free++;
    };
    try {
      return await work(makeRoom);
    } finally {
      makeRoom();
    }
  };
}

/** Like `Promise.all`, but nothing is still at work when it throws, so what the work uses can be closed. */
export async function settleAll<T extends readonly Promise<unknown>[] | []>(
  work: T,
): Promise<{ -readonly [K in keyof T]: Awaited<T[K]> }> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
