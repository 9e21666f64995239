/** All waiting on a service comes down to this: pass quickly, accuse slowly, and never on one sample. */
import { setTimeout as sleep } from "node:timers/promises";

export interface Settling<T> {
  /** Samples of one kind agree with each other. */
  kindOf(sample: T): string;
  /** A steady run of good samples ends the wait. A steady run of others ends it only past the deadline. */
  isGood(sample: T): boolean;
  /** On the `performance.now()` clock. */
  deadline: number;
  /** How many samples in a row are steady. */
  needed?(sample: T): number;
  /** How long a run of good samples has to last. */
  spanMs?: number;
  /** While this is true, sampling goes on whatever it shows. */
  holds?(): boolean;
  /** Of samples that never become steady, those that give the verdict if there are two. By default, the bad ones. */
  isDamning?(sample: T): boolean;
  /** Once this is true, the latest sample is the result. */
  isOver(): boolean;
  signal: AbortSignal;
}

const STEADY = 3;

/** How many samples past the deadline may fail to agree before the answers count as flapping. */
const FLAPPING = 8;

/** Brisk at first, since most services answer right at once; then slower, so as not to be a load. */
export function pauseAfter(elapsedMs: number): number {
  return Math.min(200, 10 + elapsedMs / 10);
}

/** Takes samples until they settle, and gives the one that stands for them. */
export async function settle<T>(take: () => Promise<T>, settling: Settling<T>): Promise<T> {
  const { kindOf, isGood, deadline, needed = () => STEADY, spanMs = 0, holds, isOver, signal } = settling;
  const { isDamning = (sample: T) => !isGood(sample) } = settling;
  const started = performance.now();
  const late: T[] = [];
  let streak = { kind: "", length: 0, since: started };
  for (;;) {
    const began = performance.now();
    const sample = await take();
    if (isOver()) return sample;
    const kind = kindOf(sample);
    streak = kind === streak.kind ? { ...streak, length: streak.length + 1 } : { kind, length: 1, since: began };
    if (!holds?.()) {
      if (began >= deadline) late.push(sample);
      const lasted = isGood(sample) && performance.now() - streak.since >= spanMs;
      if (streak.length >= needed(sample) && (lasted || late.length > 0)) return sample;
      if (late.length >= FLAPPING)
        return late.filter(isDamning)[1] ?? late.findLast((other) => !isDamning(other)) ?? sample;
    }
    await sleep(pauseAfter(performance.now() - started), undefined, { signal });
  }
}
