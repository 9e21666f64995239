/** Which of the requests that were surveyed are explored: a route once for each distinct thing that it does. */

import { FAILED_CALL_RULES, levelOf, type RuleId } from "../../core/rules.js";
import { describeCallFault, isReplay } from "../../criteria/call-faults.js";
import { routeOf } from "../../effects/places.js";
import { operationOf } from "../../explore/operation.js";
import { type PlannedTrial, planTrials } from "../../explore/plan-trials.js";
import { slotsIn } from "../../explore/usual-effects.js";
import type { Config } from "../../model/config.js";
import type { RequestStep } from "../../model/drill.js";
import type { ExploreTask, Path } from "../../model/task.js";
import { BystanderTrial } from "./bystander/trial.js";
import { DrainTrial } from "./drain.js";
import type { Errand } from "./errand.js";
import { ForgeryTrial } from "./forgery.js";
import { GrowthTrial } from "./growth.js";
import { Races } from "./race/races.js";
import { RedeliveryTrial } from "./redelivery.js";
import { planStranger } from "./stranger/plan.js";
import { TakeoverTrial } from "./stranger/takeover.js";
import type { Survey } from "./survey.js";
import type { Stop } from "./visit.js";

export interface Chosen {
  task: ExploreTask;
  survey: Survey;
  stop: Stop;
  planned: PlannedTrial[];
  errands: Errand[];
}

export function exploreTask(path: Path, position: number, step: RequestStep): ExploreTask {
  const { steps, only, onlyRace } = path;
  const { scenario } = steps[position] ?? {};
  const when = only ? ` when ${describeCallFault(only)}` : onlyRace ? ` beside ${routeOf(onlyRace.other)}` : "";
  const name = `explore ${routeOf(step)}${when}`;
  const number = position + 1 - steps.findIndex((entry) => entry.scenario === scenario);
  const id = `${step.at.file}::${scenario?.name ?? "traffic"}::${name} (step ${number})`;
  return { kind: "explore", id, name, at: step.at, path, position, step };
}

/** The same statements may change a row in one request and none in another, so the places of its effects count too. */
function deedsOf({ clean }: Stop): string {
  const calls = clean.calls
    .filter(({ isBackground }) => !isBackground)
    .map(({ dependency, call }) => `${dependency} ${call}`);
  return JSON.stringify([clean.exchange.answer.status, calls.sort(), slotsIn([clean]).sort()]);
}

export function chooseRequests(surveys: Survey[], config: Config): Chosen[] {
  const known = new Set<string>();
  const isFirst = (...what: string[]): boolean => known.size < known.add(JSON.stringify(what)).size;
  const isOn = (rule: RuleId): boolean => levelOf(config, rule) !== "off";
  const failsCalls = FAILED_CALL_RULES.some(isOn);
  const recognition = { isRecognised: false };
  const drains = DrainTrial.plan(isOn("no-drain") ? surveys : [], config);
  return surveys.flatMap((survey) =>
    survey.stops.flatMap((stop): Chosen[] => {
      const { path } = survey;
      const { position, step, clean, gaps } = stop;
      const chosen = { task: exploreTask(path, position, step), survey, stop, planned: [], errands: [] };
      if (clean.exchange.sentTo) return [];
      if (isReplay(path) && position < path.steps.length - 1) return [];
      if (path.only) return [{ ...chosen, planned: [{ fault: path.only, isRepeated: path.only.way !== "hang" }] }];
      if (path.onlyRace) return [{ ...chosen, errands: [Races.replay(stop, path.onlyRace, config)] }];

      const [route, operation] = [routeOf(step), operationOf(step)];
      const isNew = clean.calls.length + gaps.length > 0 && isFirst("request", operation, deedsOf(stop));
      const isNewToStranger = (how: string): boolean => isFirst("stranger", operation, deedsOf(stop), how);
      const errands = [
        ...(isOn("owner-unchecked") ? planStranger(stop, survey, config, recognition, isNewToStranger) : []),
        ...(isOn("owner-unchecked") && isNew ? TakeoverTrial.plan(stop, survey, config) : []),
        ...(isOn("forgery-accepted")
          ? ForgeryTrial.plan(stop, (how) => isFirst("forgery", operation, deedsOf(stop), how))
          : []),
        ...(isOn("unbounded-query") ? GrowthTrial.plan(stop, survey, config, isFirst) : []),
        ...(isOn("stray-write") ? BystanderTrial.plan(stop, survey, config, isFirst) : []),
        ...(isOn("race") ? Races.plan(stop, survey, config, isNew, isFirst) : []),
        ...(isOn("duplicate-effect") && isNew ? RedeliveryTrial.plan(stop) : []),
        ...drains.filter((drain) => drain.stop === stop),
      ];
      const planned = isNew && failsCalls ? planTrials(route, clean.calls, config, isFirst) : [];
      return (isNew && failsCalls) || errands.length > 0 ? [{ ...chosen, planned, errands }] : [];
    }),
  );
}
