/** When a ready that passes under a fault is wrong, and what to do about it. */

import { RULES } from "../core/rules.js";
import { passes, timedOut } from "../criteria/answers.js";
import { trafficDecides } from "../criteria/readiness.js";
import { isTolerated } from "../criteria/tolerance.js";
import { isOutage } from "../faults/audit.js";
import { namesDependency } from "../match/naming.js";
import type { Config, DependencyConfig } from "../model/config.js";
import type { OutageObservation, TrafficResult } from "../model/history.js";

/** The types that are another party's service or program, as opposed to a store. */
const UPSTREAMS = ["http", "s3", "smtp", "tcp", "command"];

/** By these a service says that something behind it failed. A 500 is what an error that nobody handled gives. */
const REFUSALS = [424, 502, 503, 504];

/** Whether the request failed, worked and failed again: it can do without the dependency, and only sometimes does. */
function isPatchy({ history = [] }: TrafficResult): boolean {
  const worked = history.map((outcome) => outcome === "ok");
  return worked.slice(worked.indexOf(false), worked.lastIndexOf(false)).includes(true);
}

/** What has to change before the request's failure is a deliberate refusal, if anything has. */
function fixForFailure({ task: { dependency, fault } }: OutageObservation, result: TrafficResult): string | undefined {
  const { name, type, words } = dependency;
  const { answer } = result.exchange;
  const isUpstream = UPSTREAMS.includes(type);
  const refuse = `a route that cannot do without it should answer 503${isUpstream ? "" : " and name it"}`;
  const fallBack = `Give requests a fallback for ${name}; ${refuse}.`;
  if (timedOut(answer)) return `Give each call to ${name} a timeout, and then fall back; ${refuse}.`;
  if (answer.status === null || !REFUSALS.includes(answer.status)) return fallBack;
  // Where only new connections fail, so do only some calls.
  if (isOutage(fault) && isPatchy(result)) return `The fallback for ${name} works only some of the time. Mend it.`;
  // An optional store is mostly a cache, and a 503 that does not mention it mostly a fallback that was lost.
  return isUpstream || namesDependency(answer.body, undefined, words) ? undefined : fallBack;
}

const barePath = (path: string): string => path.replace(/\/?([?#].*)?$/, "");

/** Whether the instance is still of use. A probe that is listed as traffic does not show that, nor does a refusal. */
export function servesAnything({ during }: OutageObservation, { service }: Config): boolean {
  const probes = [service.ready, service.live].map((probe) => probe && barePath(probe.path));
  return during.traffic.some(
    ({ ok, step, exchange }) => ok && passes(exchange.answer) && !probes.includes(barePath(step.path)),
  );
}

/**
 * What has to change before the dependency is as optional as the config says, if anything has. Losing it may cost the
 * routes that need it a deliberate refusal, so long as the others work.
 */
export function fixForOptional(seen: OutageObservation, config: Config): string | undefined {
  const { name } = seen.task.dependency;
  const failing = seen.during.traffic.filter(({ ok }) => !ok);
  if (failing.length > 0 && !servesAnything(seen, config))
    return `No request works without ${name}. Give requests a fallback for ${name}, or under \`traffic\` add a request that works without it. If there can be none, make it critical and have ready check it.`;
  return failing.map((result) => fixForFailure(seen, result)).find(Boolean);
}

/** `fix`, and for an upstream the other honest choice. */
export function withChoice(fix: string, { name, type }: DependencyConfig): string {
  if (!UPSTREAMS.includes(type)) return fix;
  return `${fix} But if only some routes need ${name}, set \`critical: false\` and have those answer 503: a ready that checks it takes every instance out when it fails.`;
}

/** What to do if a ready that passes in this cell lies. Nothing if it tells the truth. */
export function fixForLie(seen: OutageObservation, config: Config): string | undefined {
  const { dependency, fault } = seen.task;
  const failing = seen.during.traffic.filter(({ ok }) => !ok).length;
  if (isTolerated(dependency, fault)) {
    // To ride an outage out, at least something has to go on working.
    if (!isOutage(fault) || failing === 0 || servesAnything(seen, config)) return undefined;
    return `No request works, so \`tolerates\` does not hold. Give requests a fallback for ${dependency.name}, or have ready check it.`;
  }
  if (!dependency.critical) return fixForOptional(seen, config);
  if (failing === 0 && trafficDecides(seen.task, seen.during.ready)) return undefined;
  if (fault === "read-only")
    return "Make ready test that writes are possible. If serving only reads is intended, add `tolerates: [read-only]`.";
  return withChoice(RULES[fault === "reject-new" ? "ready-pooled" : "ready-lies"].fix, dependency);
}
