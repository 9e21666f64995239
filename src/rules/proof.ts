/** Whether the run really tested the dependencies: `dependency-unused`, `dependency-bypassed` and `unproven`. */

import { passes } from "../criteria/answers.js";
import { closesPort, stepsUnder, wasFelt } from "../criteria/felt.js";
import { hasFailed, notNeeded } from "../criteria/scenario.js";
import { routeOf } from "../effects/places.js";
import { describeCondition } from "../faults/audit.js";
import { describeFault } from "../faults/index.js";
import type { Step } from "../model/drill.js";
import type { AppliedFault, ScenarioObservation } from "../model/history.js";
import { describeRequest } from "../util/http.js";
import { type Charge, type Evidence, isBypassed, observed } from "./rule.js";
import { stakes } from "./stakes.js";

/** `dependency-unused`, for a critical dependency that had a cell, or the whole project's drills, in which to be used. */
export function unusedDependencies(evidence: Evidence): Charge[] {
  const { config, used, allDrills, sharded, observations } = evidence;
  const cells = observed(evidence, "outage");
  return config.dependencies.flatMap(({ name, critical, at }): Charge[] => {
    const seen = cells.find(({ task }) => task.dependency.name === name);
    const wholeRun = allDrills && !sharded && observations.length > 0;
    if (!critical || used.has(name) || isBypassed(evidence, name) || !(seen ?? wholeRun)) return [];
    const message = `Nothing came through the proxy of ${name}: the service reaches it another way, or no probe or request uses it.`;
    return [{ rule: "dependency-unused", message, dependency: name, atStake: ["never used"], seen, at }];
  });
}

/** A refusal cannot be counted. It is believed of a service that failed under it and uses the proxy elsewhere. */
function isBelieved(applied: AppliedFault, { steps }: ScenarioObservation, { used }: Evidence): boolean {
  const failed = stepsUnder(applied, steps).some(({ exchange }) => !passes(exchange.answer));
  return closesPort(applied.fault) && failed && used.has(applied.dependency);
}

/** `dependency-unused`, for a drill's fault that met no call, and for a `needs` that does not hold. */
export function unfeltFaults(evidence: Evidence): Charge[] {
  return observed(evidence, "scenario").flatMap((seen) => [
    ...(hasFailed(seen) ? [] : seen.faults)
      .filter((applied) => !wasFelt(applied, seen) && !isBelieved(applied, seen, evidence))
      .map((applied): Charge => {
        const { at, dependency, fault } = applied;
        const routes = stepsUnder(applied, seen.steps).map(({ step }) => `not called by ${routeOf(step)}`);
        const about = stakes(undefined, ["not called", ...routes], `while ${describeCondition("it", fault)}`);
        const message = `The service did not call ${dependency} while ${describeCondition("it", fault)}, so the fault proves nothing.`;
        return { rule: "dependency-unused", message, dependency, fault: describeFault(fault), seen, at, ...about };
      }),
    ...seen.steps.flatMap((result) =>
      notNeeded(result).map((dependency): Charge => {
        const { step } = result;
        const message = `${describeRequest(step)} gets its answer with ${dependency} down, though it is said to need it.`;
        const next = "See whether the handler really uses it, or answers from a constant, a cache or another address.";
        const about = stakes(step, ["not needed"]);
        return { rule: "dependency-unused", message, next, dependency, fault: "down", seen, at: step.at, ...about };
      }),
    ),
  ]);
}

/** `dependency-bypassed` */
export function bypassedDependencies({ config, observations }: Evidence): Charge[] {
  return config.dependencies.flatMap(({ name, at }): Charge[] => {
    const seen = observations.find(({ bypassed }) => bypassed.includes(name));
    const message = `The service holds a connection to the real address of ${name}, which goes round the proxy.`;
    const atStake = ["its real address"];
    return seen ? [{ rule: "dependency-bypassed", message, dependency: name, atStake, seen, at }] : [];
  });
}

function brokenBy(step: Step): string[] {
  if (step.kind === "fault") return Object.keys(step.faults);
  if (step.kind === "fail") return [step.fault.dependency];
  return step.kind === "request" ? (step.expect?.needs ?? []) : [];
}

/** `unproven`. With a ready probe it cannot fire, since the floor then breaks every critical dependency. */
export function unprovenDependencies(evidence: Evidence): Charge[] {
  const { config, allDrills } = evidence;
  if (!allDrills || config.service.ready) return [];
  const drilled = new Set(
    allDrills.flatMap(({ scenarios }) => scenarios.flatMap(({ steps }) => steps.flatMap(brokenBy))),
  );
  for (const { fault, verdict } of observed(evidence, "explore").flatMap(({ trials }) => trials))
    if (verdict.kind !== "not tried") drilled.add(fault.dependency);
  return config.dependencies
    .filter(({ name, critical }) => critical && !drilled.has(name))
    .map(({ name, at }) => ({
      rule: "unproven",
      message: `${name} is critical, and nothing ever breaks it.`,
      dependency: name,
      atStake: ["never broken"],
      at,
    }));
}
