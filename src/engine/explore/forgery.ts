/** Sends a request with its signature, or its present password, wrong or left out. */
import { setTimeout as sleep } from "node:timers/promises";
import { passes } from "../../criteria/answers.js";
import { acceptanceOf, doesWork, type Forgery, forgeriesOf } from "../../explore/forgeries.js";
import type { ForgeryProof } from "../../model/other-trial.js";
import { describeAnswer } from "../../util/http.js";
import { SingleTrial, settleTrial } from "./errand.js";
import { Round, type Spot } from "./round.js";
import type { Stop } from "./visit.js";

export class ForgeryTrial extends SingleTrial<"forgery"> {
  private constructor(
    private readonly stop: Stop,
    private readonly forgery: Forgery,
  ) {
    super({ kind: "forgery", name: `sent with ${forgery.how} ${forgery.proof}` }, stop.isRestorable);
  }

  static plan(stop: Stop, isNew: (proof: string) => boolean): ForgeryTrial[] {
    if (!passes(stop.clean.exchange.answer) || !doesWork(stop.clean)) return [];
    return forgeriesOf(stop.step)
      .filter(({ how, proof }) => isNew(`${how} ${proof}`))
      .map((forgery) => new ForgeryTrial(stop, forgery));
  }

  protected describe({ exchange }: ForgeryProof): string {
    return describeAnswer(exchange.answer);
  }

  protected attempt(spot: Spot, spoil: () => void): Promise<ForgeryProof | undefined> {
    const { trial, stop } = this;
    const { step, how, proof } = this.forgery;
    return Round.play(spot, async (round) => {
      const sent = await round.sendOther(step);
      await sleep(stop.pollMs, undefined, { signal: spot.session.signal });
      const forged = { ...sent, ...(await round.read()) };
      const { answer } = sent.exchange;
      const acceptance = acceptanceOf(forged, stop.clean, stop.unsteady);
      trial.isSuspect = !!acceptance;
      if (acceptance) return { ...forged, how, proof, isMild: acceptance === "perhaps" };
      const isUnjudged = answer.status === null || answer.status === 429;
      if (isUnjudged) spoil();
      return settleTrial(trial, isUnjudged ? "undecided" : "passed", describeAnswer(answer));
    });
  }
}
