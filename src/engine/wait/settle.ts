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
  /** While this is true, sampling goes on whatever it shows. */
  holds?(): boolean;
  /** Of samples that never become steady, those that give the verdict if there are two. By default, the bad ones. */
  isDamning?(sample: T): boolean;
}

/** What is being sampled. */
export interface Subject {
  /** Once this is true, the latest sample is the result. */
  isOver: boolean;
  signal: AbortSignal;
}

/** How many samples in a row have to agree, unless `needed` says otherwise. */
export const STEADY = 3;

/**
 * Answers that have changed this often are restless, as where one worker of several is wrong. A short run of them
 * is then chance, so it takes a long one to count as steady.
 */
const RESTLESS_CHANGES = 2;
export const LONG_RUN = 12;

/** Brisk at first, since most services answer right at once; then slower, so as not to be a load. */
export function pauseAfter(elapsedMs: number): number {
  return Math.min(200, 10 + elapsedMs / 4);
}

/** Takes samples until they settle, and gives the one that stands for them. */
export async function settle<T>(subject: Subject, take: () => Promise<T>, settling: Settling<T>): Promise<T> {
  const { kindOf, isGood, deadline, needed = () => STEADY, holds } = settling;
  const { isDamning = (sample: T) => !isGood(sample) } = settling;
  const started = performance.now();
  const late: T[] = [];
  let run = { kind: "", length: 0, changes: -1 };
  for (;;) {
    const began = performance.now();
    const sample = await take();
    if (subject.isOver) return sample;
    const kind = kindOf(sample);
    const continues = run.length > 0 && kind === run.kind;
    run = continues ? { ...run, length: run.length + 1 } : { kind, length: 1, changes: run.changes + 1 };
    if (!holds?.()) {
      if (began >= deadline) late.push(sample);
      const steady = run.length >= (run.changes >= RESTLESS_CHANGES ? LONG_RUN : needed(sample));
      if (steady && (isGood(sample) || late.length > 0)) return sample;
      // If they never settle, two damning ones among those past the deadline are the verdict.
      if (late.length >= LONG_RUN) {
        const [, secondDamning] = late.filter(isDamning);
        return secondDamning ?? late.findLast((other) => !isDamning(other)) ?? sample;
      }
    }
    await sleep(pauseAfter(performance.now() - started), undefined, { signal: subject.signal });
  }
}
