/** Which of the requests that were surveyed are explored: a route once for each distinct thing that it does. */

import { describeCallFault } from "../../criteria/call-faults.js";
import { routeOf } from "../../effects/places.js";
import { type PlannedTrial, planTrials } from "../../explore/plan-trials.js";
import { slotsIn } from "../../explore/usual-effects.js";
import type { Config } from "../../model/config.js";
import type { RequestStep } from "../../model/drill.js";
import type { ExploreTask, Path } from "../../model/task.js";
import type { Survey } from "./survey.js";
import type { Stop } from "./visit.js";

export interface Chosen {
  task: ExploreTask;
  survey: Survey;
  stop: Stop;
  planned: PlannedTrial[];
}

export function exploreTask(path: Path, position: number, step: RequestStep): ExploreTask {
  const { steps, only } = path;
  const { scenario } = steps[position] ?? {};
  const name = `explore ${routeOf(step)}${only ? ` when ${describeCallFault(only)}` : ""}`;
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
  return surveys.flatMap((survey) =>
    survey.stops.flatMap((stop): Chosen[] => {
      const { path } = survey;
      const { position, step, clean, gaps } = stop;
      const chosen = { task: exploreTask(path, position, step), survey, stop };
      if (path.only) {
        const planned = [{ fault: path.only, isRepeated: path.only.way !== "hang" }];
        return position === path.steps.length - 1 ? [{ ...chosen, planned }] : [];
      }
      const route = routeOf(step);
      if (clean.calls.length + gaps.length === 0 || !isFirst("request", route, deedsOf(stop))) return [];
      return [{ ...chosen, planned: planTrials(route, clean.calls, config, isFirst) }];
    }),
  );
}
