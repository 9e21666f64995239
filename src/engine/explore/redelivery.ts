/** Delivers a webhook twice, as its sender will. */
import { setTimeout as sleep } from "node:timers/promises";
import { passes, timeoutOf } from "../../criteria/answers.js";
import { fullPlaceOf } from "../../effects/places.js";
import { UsualEffects } from "../../explore/usual-effects.js";
import type { CleanRun } from "../../model/explore.js";
import type { RedeliveryProof } from "../../model/other-trial.js";
import { unique } from "../../util/group.js";
import { describeAnswer } from "../../util/http.js";
import { SingleTrial } from "./errand.js";
import { Round, type Spot } from "./round.js";
import type { Stop } from "./visit.js";

export class RedeliveryTrial extends SingleTrial<"redelivery"> {
  private constructor(private readonly stop: Stop) {
    super({ kind: "redelivery", name: "delivered twice" }, stop.isRestorable);
  }

  static plan(stop: Stop): RedeliveryTrial[] {
    return stop.step.sign && passes(stop.clean.exchange.answer) ? [new RedeliveryTrial(stop)] : [];
  }

  protected describe({ repeated }: RedeliveryProof): string {
    if (repeated.length === 0) return "the second delivery failed";
    return `it had its effect on ${unique(repeated.map(fullPlaceOf)).join(", ")} again`;
  }

  protected attempt(spot: Spot): Promise<RedeliveryProof | undefined> {
    const { trial, stop } = this;
    const { config, signal } = spot.session;
    return Round.play(spot, async (round) => {
      const deliver = async (): Promise<CleanRun> => {
        const { exchange, calls } = await round.send(timeoutOf(stop.step, config));
        await sleep(stop.pollMs, undefined, { signal });
        return { exchange, calls, ...(await round.read()) };
      };
      const once = await deliver();
      const twice = await deliver();
      const usual = new UsualEffects({ once: [stop.clean, once], twice: [] });
      // A row that only says "seen before" is in a place that the first delivery left alone.
      const repeated = usual.gap(twice, once).extra.filter((effect) => usual.places.has(fullPlaceOf(effect)));
      const isRefused = passes(once.exchange.answer) && (twice.exchange.answer.status ?? 500) >= 500;
      trial.isSuspect = repeated.length > 0 || isRefused;
      if (trial.isSuspect) return { exchanges: [once.exchange, twice.exchange], repeated, now: twice.now };
      const answers = [once, twice].map(({ exchange }) => describeAnswer(exchange.answer)).join(", then ");
      trial.verdict = { kind: passes(once.exchange.answer) ? "passed" : "undecided", text: answers };
      return undefined;
    });
  }
}
