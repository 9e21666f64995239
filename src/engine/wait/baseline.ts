/** The healthy state that every fault starts from and has to end in. */

import { UsageError } from "../../core/errors.js";
import { isRepeatable, passes } from "../../criteria/answers.js";
import { isHealthy, isRefusal } from "../../criteria/health.js";
import { whyUnsuccessful } from "../../criteria/success.js";
import type { Answers } from "../../model/history.js";
import { describeAnswer, describeRequest } from "../../util/http.js";
import { shorten } from "../../util/text.js";
import { checkNotThrottled, sendTraffic, type TrafficRound } from "../client/traffic.js";
import { startFailure } from "../lifecycle/ready.js";
import type { Session } from "../session.js";
import { settle } from "./settle.js";

/** How long a service that has only just started, perhaps on a busy machine, may go on stumbling. */
const WARMING_MS = 10_000;

/** Samples until all is steadily well, or until `allowance` is used up. Slowness is not judged here. */
export function awaitHealth(session: Session, round: TrafficRound, allowance: number): Promise<Answers> {
  const { ready, live, probeTimeout, requestTimeout } = session.config.service;
  const timeout = Math.max(probeTimeout, requestTimeout);
  const take = async (): Promise<Answers> => ({
    ready: ready && (await session.caller.probe(ready, timeout)),
    live: live && (await session.caller.probe(live, timeout)),
    traffic: await sendTraffic(session, round),
  });
  return settle(session, take, {
    kindOf: (sample) => String(isHealthy(sample)),
    isGood: isHealthy,
    needed: (sample) => (isHealthy(sample) ? 3 : 2),
    deadline: performance.now() + allowance,
  });
}

/** The answers while all is well. If they are not good ones, no fault can be judged. */
export async function takeBaseline(session: Session): Promise<Answers> {
  const { traffic, service } = session.config;
  let sample = await awaitHealth(session, { steps: traffic }, service.detectWithin);
  if (!isHealthy(sample) && !isRefusal(sample)) sample = await awaitHealth(session, { steps: traffic }, WARMING_MS);
  checkNotThrottled(session);
  const log = session.logTail();
  if (session.crashed && service.ready && sample.ready) throw await startFailure(session, service.ready, sample.ready);
  for (const probe of [sample.ready, sample.live]) {
    if (!probe || passes(probe.answer)) continue;
    const message = `${probe.request.path} gets ${describeAnswer(probe.answer)} with no fault on.`;
    throw new UsageError(message, { at: probe.at, log, next: "A probe has to pass steadily while all is well." });
  }
  const failed = sample.traffic.find(({ ok }) => !ok);
  if (!failed) return sample;
  const { answer } = failed.exchange;
  const body = answer.status === null ? "" : session.shared.redactor.text(answer.body.text ?? "").replace(/\s+/g, " ");
  const outcome = `${whyUnsuccessful(failed)} with no fault on${body ? `: ${shorten(body, 300)}` : "."}`;
  throw new UsageError(`The traffic request ${describeRequest(failed.step)} ${outcome}`, {
    at: failed.step.at,
    log,
    next: "Traffic has to succeed every time while all is well. A write may need a fresh ${{ uuid }}, and a route a login in `before`.",
  });
}

/** Within a drill only reads are sent: how many rounds it takes varies, and writes would change what is recorded. */
export async function recover(session: Session, allowance: number): Promise<boolean> {
  const { traffic } = session.config;
  const steps = traffic.some(({ capture }) => capture) ? [] : traffic.filter(isRepeatable);
  return isHealthy(await awaitHealth(session, { steps }, allowance)) && !session.crashed;
}

/** After a task that broke something: whether the service has been seen to be well again. */
export async function isFit(session: Session): Promise<boolean> {
  const { service, traffic } = session.config;
  const canTell = service.ready !== undefined || traffic.some(isRepeatable);
  return !session.crashed && canTell && recover(session, service.detectWithin);
}
