/** Whether a worker whose call to a store has failed goes on to do the next job. */
import { isOutside } from "../../criteria/effects.js";
import type { Standard } from "../../explore/excuses.js";
import { toldBy } from "../../explore/told.js";
import type { Trial } from "../../model/explore.js";
import { until } from "../wait/until.js";
import type { Patience } from "./patience.js";
import { Round, type Spot } from "./round.js";

/** A worker that gave the store more work after the failure has shown that it can. */
function needsProof({ fault, first: { calls } }: Trial, { dependencies }: Standard): boolean {
  const later = calls.slice(calls.findIndex(({ way }) => way) + 1);
  const hasResumed = later.some(
    ({ worker, dependency, outcome }) => worker && dependency === fault.dependency && outcome?.kind === "ok",
  );
  return !!fault.worker && !isOutside(fault.dependency, dependencies) && !hasResumed;
}

/** Sends the request again on the data that it first met. Tells whether the workers left its job undone. */
export async function leavesNextJob(
  trial: Trial,
  spot: Spot,
  standard: Standard,
  patience: Patience,
): Promise<boolean> {
  const { session, checkpoint } = spot;
  if (session.config.rules["no-recovery"] === "off" || !needsProof(trial, standard)) return false;
  if (session.crashed || !(await checkpoint.restore())) return false;
  const { usual } = standard;
  return Round.play(spot, async (round) => {
    const { exchange } = await round.send(patience.answer);
    if (toldBy(exchange.answer, usual.baseline) !== "success") return false;
    const isDone = async (): Promise<boolean> =>
      session.crashed || usual.gap(await round.read(), usual.baseline.once[0]).missing.length === 0;
    return !(await until(isDone, patience.recovery, session.signal));
  });
}
