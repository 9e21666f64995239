/** What is tried on a request besides failing its calls. */
import type { OtherTrial } from "../../model/other-trial.js";
import type { Spot } from "./round.js";

/**
 * Lends a world that stands before the request, and gives nothing if there is none to lend. `spoil` says that the use has
 * left more behind than a restore undoes.
 */
export type Lend = <T>(use: (spot: Spot, spoil: () => void) => Promise<T>) => Promise<T | undefined>;

export interface Errand {
  /** Those that are known so far. */
  readonly trials: OtherTrial[];
  /** Whether a restore undoes all that its requests write. */
  readonly isRestorable: boolean;
  /** Settles what goes well, as far as one warm world lasts. It accuses nobody. */
  search(lend: Lend): Promise<void>;
  /** Brings the rest to a verdict, with a fresh world for each use. */
  finish(lend: Lend): Promise<void>;
}

/** Runs the errands in one world, whose stores are put back after each use. Tells whether it is still as it was. */
export async function searchWarm(spot: Spot, errands: Errand[]): Promise<boolean> {
  let isFit = true;
  const spoil = (): void => {
    isFit = false;
  };
  const lend: Lend = async (use) => {
    if (!isFit) return undefined;
    const result = await use(spot, spoil);
    if (spot.session.crashed || (isFit && !(await spot.checkpoint.restore()))) spoil();
    return result;
  };
  while (isFit && errands.length > 0) await errands.shift()?.search(lend);
  return isFit;
}
