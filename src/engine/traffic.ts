import { setTimeout as sleep } from "node:timers/promises";
import { describeRequest, type RequestStep } from "../model/drill.js";
import { InconclusiveError } from "../model/errors.js";
import type { Attempt, TrafficResult } from "../model/observation.js";
import type { Session } from "./session.js";
import { shortfall } from "./shortfall.js";

/** A request that takes longer than this no longer holds up the next, so that hung ones time out side by side. */
const HEAD_START_MS = 250;

export interface Round {
  steps: RequestStep[];
  /** The results while all was well. A request must stay in their status class. */
  healthy?: TrafficResult[];
  /** Cuts each request short. */
  timeout?: number;
}

function statusClass({ exchange }: Attempt): number {
  return Math.floor((exchange.answer.status ?? 0) / 100);
}

/** Sends each request once, in order. */
export async function sendTraffic(session: Session, { steps, healthy, timeout }: Round): Promise<TrafficResult[]> {
  const caller = session.caller.fork();
  const results: Promise<TrafficResult>[] = [];
  let uncaptured: TrafficResult | undefined;
  for (const step of steps) {
    // Without the value that an earlier request failed to capture, this one cannot be made, and shares its fate.
    if (uncaptured) {
      results.push(Promise.resolve({ ...uncaptured, step }));
      continue;
    }
    const usual = healthy?.find((result) => result.step === step);
    const sent = caller.attempt({ ...step, timeout: timeout ?? step.timeout }).then((attempt): TrafficResult => {
      const sameClass = !usual || statusClass(attempt) === statusClass(usual);
      const ok = sameClass && !shortfall(attempt);
      if (!ok && attempt.exchange.answer.status === 429) session.throttled = step;
      return { ...attempt, step, ok };
    });
    results.push(sent);
    const patient = step.capture || !session.faulted;
    const result = await (patient ? sent : Promise.race([sent, sleep(HEAD_START_MS, undefined, { ref: false })]));
    if (step.capture && result && !result.ok) uncaptured = result;
  }
  return Promise.all(results);
}

/** Our own sampling can set a rate limit off, and a service must not be blamed for that. */
export function checkNotThrottled({ throttled }: Session): void {
  if (!throttled) return;
  throw new InconclusiveError(`${describeRequest(throttled)} ran into the service's rate limit (429).`, {
    at: throttled.at,
    next: "Traffic is sent many times a second. Lift the limit through `service.env`, or choose a route without one.",
  });
}

export function allWork(traffic: TrafficResult[]): boolean {
  return traffic.every(({ ok }) => ok);
}
