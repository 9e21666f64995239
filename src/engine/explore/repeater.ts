/** Sends writes again and again, each time in a way that adds rows. */
import { passes } from "../../criteria/answers.js";
import { countOf } from "../../effects/places.js";
import { type Variation, variationsOf } from "../../explore/variations.js";
import type { RequestStep } from "../../model/drill.js";
import type { Reading } from "../../model/explore.js";
import type { Caller } from "../client/caller.js";
import type { Round } from "./round.js";
import type { Stop } from "./visit.js";

const rowsAdded = ({ effects }: Reading): number => countOf(effects.filter(({ kind }) => kind === "added"));

export class Repeater {
  /** For each write, the variations that have not failed yet. */
  readonly #writes: { variations: Variation[]; addsRows: boolean }[];

  /** Each of `writes` may use what those before it capture. */
  constructor(
    writes: Stop[],
    private readonly round: Round,
    private readonly spoil: () => void,
  ) {
    this.#writes = writes.map(({ step, clean }) => ({
      variations: variationsOf(step),
      addsRows: rowsAdded(clean) > 0,
    }));
  }

  /** Sends each for the nth time. Gives them as they were sent, or nothing if one did not work. */
  async repeat(nth: number, caller: Caller): Promise<RequestStep[] | undefined> {
    const sent: RequestStep[] = [];
    for (const { variations, addsRows } of this.#writes) {
      while (variations[0] && !(await this.#works(variations[0], nth, caller, addsRows))) variations.shift();
      if (!variations[0]) return undefined;
      sent.push(variations[0](nth));
    }
    return sent;
  }

  async #works(variation: Variation, nth: number, caller: Caller, addsRows: boolean): Promise<boolean> {
    const before = rowsAdded(await this.round.read());
    const { answer } = (await this.round.sendKeeping(variation(nth), caller)).exchange;
    if (answer.status === null || answer.status === 429) this.spoil();
    return passes(answer) && (!addsRows || rowsAdded(await this.round.read()) > before);
  }
}
