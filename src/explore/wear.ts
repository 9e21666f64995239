/** A process remembers things that no restore undoes. This tells that from effects which only come sometimes. */
import type { CleanRun } from "../model/explore.js";
import { countIn, outlineOf, slotsIn, type UsualEffects } from "./usual-effects.js";

const statusOf = ({ exchange }: CleanRun): number | null => exchange.answer.status;

/** Whether a clean send did what the others do. */
export function isUsual(run: CleanRun, { baseline, unsteady }: UsualEffects): boolean {
  const [clean] = baseline.once;
  return statusOf(run) === statusOf(clean) && outlineOf(run, unsteady) === outlineOf(clean, unsteady);
}

/** Whether sends that each began on the same data did otherwise than a first one, and from early on did so every time. */
export function showsMemory(fresh: CleanRun, warm: CleanRun[]): boolean {
  const later = warm.slice(1);
  const hasSettled = (slot: string): boolean =>
    later.every(
      (run) => countIn(run, slot) !== countIn(fresh, slot) && countIn(run, slot) === countIn(later[0] ?? run, slot),
    );
  return warm.some((run) => statusOf(run) !== statusOf(fresh)) || slotsIn([fresh, ...warm]).some(hasSettled);
}
