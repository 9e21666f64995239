import { setTimeout as sleep } from "node:timers/promises";

/** Asks ever more slowly, for up to `limitMs`. Tells whether it came true. */
export async function until(
  isDone: () => boolean | Promise<boolean>,
  limitMs: number,
  signal: AbortSignal,
): Promise<boolean> {
  const started = performance.now();
  for (;;) {
    const elapsed = performance.now() - started;
    if (await isDone()) return true;
    if (elapsed >= limitMs) return false;
    await sleep(Math.min(200, 1 + elapsed / 4), undefined, { signal });
  }
}
