/** What is tried on a request besides failing its calls. */
import type { OtherTrial, OtherTrialKind, ProofOf } from "../../model/other-trial.js";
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

/** Gives the trial its verdict, which ends any suspicion. */
export function settleTrial(
  trial: OtherTrial,
  kind: NonNullable<OtherTrial["verdict"]>["kind"],
  text: string,
): undefined {
  trial.isSuspect = false;
  trial.verdict = { kind, text };
}

/** An errand of one trial. What it finds in the warm world counts only if a fresh one shows it again. */
export abstract class SingleTrial<Kind extends OtherTrialKind> implements Errand {
  constructor(
    protected readonly trial: OtherTrial<Kind> & OtherTrial,
    readonly isRestorable: boolean,
  ) {}

  /** Gives what it finds, and otherwise settles the trial. */
  protected abstract attempt(spot: Spot, spoil: () => void): Promise<ProofOf<Kind> | undefined>;

  protected abstract describe(proof: ProofOf<Kind>): string;

  get trials(): OtherTrial[] {
    return [this.trial];
  }

  async search(lend: Lend): Promise<void> {
    await lend((spot, spoil) => this.attempt(spot, spoil));
  }

  async finish(lend: Lend): Promise<void> {
    const proof = this.trial.verdict ? undefined : await lend((spot, spoil) => this.attempt(spot, spoil));
    if (!proof) return;
    Object.assign(this.trial, { proof });
    settleTrial(this.trial, "finding", this.describe(proof));
  }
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
