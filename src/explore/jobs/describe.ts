import type { WaitingJob } from "../../model/effect.js";

/** Completes `The job …`. It is the same from run to run, so that like reasons are counted together. */
export function describeWaiting({ place, dueInMs, isTaken, isStray }: WaitingJob): string {
  if (isStray) return `is in ${place}, from which no worker here takes jobs`;
  if (dueInMs > 0) return `is put off in ${place} for longer than firedrill waits`;
  return `was still ${isTaken ? "marked as taken" : "waiting"} in ${place} when firedrill stopped waiting`;
}
