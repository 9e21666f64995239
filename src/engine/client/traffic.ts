import { setTimeout as sleep } from "node:timers/promises";
import { InconclusiveError } from "../../core/errors.js";
import { parseTemplate } from "../../core/template.js";
import { timedOut } from "../../criteria/answers.js";
import { whyUnsuccessful } from "../../criteria/success.js";
import type { RequestStep } from "../../model/drill.js";
import type { Attempt, TrafficOutcome, TrafficResult } from "../../model/history.js";
import { describeRequest } from "../../util/http.js";
import type { Session } from "../session.js";
import type { Caller } from "./caller.js";

/** A request that takes longer than this no longer holds up the next, so that hung ones time out side by side. */
const HEAD_START_MS = 250;

export interface TrafficRound {
  steps: RequestStep[];
  /** The results while all was well. A request must stay in their status class. */
  healthy?: TrafficResult[];
  /** For traffic that decides nothing: each request gets only `probeTimeout`, and a failed capture ends the round. */
  brief?: boolean;
  /** Collects how each request ends, over all the rounds that share it. */
  histories?: Map<RequestStep, TrafficOutcome[]>;
}

function statusClass({ exchange }: Attempt): number {
  return Math.floor((exchange.answer.status ?? 0) / 100);
}

function usesAny(step: RequestStep, names: Set<string>): boolean {
  if (names.size === 0) return false;
  return parseTemplate(JSON.stringify(step)).some((part) => typeof part !== "string" && names.has(part.name));
}

async function sendOne(
  session: Session,
  caller: Caller,
  step: RequestStep,
  round: TrafficRound,
): Promise<TrafficResult> {
  const timeout = round.brief ? session.config.service.probeTimeout : step.timeout;
  const attempt = await caller.attempt({ ...step, timeout });
  const { answer } = attempt.exchange;
  const usual = round.healthy?.find((result) => result.step === step);
  const ok = (!usual || statusClass(attempt) === statusClass(usual)) && !whyUnsuccessful(attempt);
  if (!ok && answer.status === 429) session.throttled = step;
  const history = round.histories?.get(step) ?? [];
  const failure = timedOut(answer) ? "timeout" : "failed";
  history.push(ok ? "ok" : failure);
  round.histories?.set(step, history);
  return { ...attempt, step, ok, history };
}

/** Sends each request once, in order. One that needs a value which an earlier one failed to capture is left out. */
export async function sendTraffic(session: Session, round: TrafficRound): Promise<TrafficResult[]> {
  const caller = session.caller.fork();
  const results: Promise<TrafficResult>[] = [];
  const uncaptured = new Set<string>();
  for (const step of round.steps) {
    const sent = usesAny(step, uncaptured) ? undefined : sendOne(session, caller, step, round);
    if (sent) results.push(sent);
    const patient = step.capture || !session.faulted;
    const result = await (patient ? sent : Promise.race([sent, sleep(HEAD_START_MS, undefined, { ref: false })]));
    for (const name of Object.keys(step.capture ?? {})) {
      if (result?.ok) uncaptured.delete(`vars.${name}`);
      else uncaptured.add(`vars.${name}`);
    }
    if (round.brief && uncaptured.size > 0) break;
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
