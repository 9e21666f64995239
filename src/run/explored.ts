/** An exploration as a report shows it. */

import { routeOf } from "../effects/places.js";
import type { RequestStep } from "../model/drill.js";
import type { ExploreObservation, TrialVerdict } from "../model/explore.js";
import type { History } from "../model/history.js";
import type { ExploredCall, ExploredRequest, TrialCell } from "../model/report.js";
import { groupBy } from "../util/group.js";

function cellOf(verdict: TrialVerdict): TrialCell {
  return {
    verdict: verdict.kind,
    ...(verdict.kind === "finding" && { rule: verdict.symptom.rule }),
    text: verdict.text,
  };
}

/** An `error` that is given to each retry too shares a cell with the single one, if it has more to tell. */
function waysOf(trials: ExploreObservation["trials"]): ExploredCall["ways"] {
  const telling = trials.filter(
    ({ fault, verdict }) => !fault.retries || verdict.kind !== "passed" || trials.length === 1,
  );
  return Object.fromEntries(telling.map(({ fault, verdict }) => [fault.way, cellOf(verdict)]));
}

const RULE_OF = {
  race: "race",
  stranger: "owner-unchecked",
  takeover: "owner-unchecked",
  forgery: "forgery-accepted",
  growth: "unbounded-query",
  bystander: "stray-write",
  drain: "no-drain",
  redelivery: "duplicate-effect",
} as const;

function requestOf({ task, trials, others }: ExploreObservation): ExploredRequest {
  const byCall = groupBy(trials, ({ fault }) =>
    JSON.stringify([fault.dependency, fault.call, fault.nth, fault.worker]),
  );
  const calls = [...byCall.values()].map((own) => {
    const { dependency, call, nth, worker } = own[0].fault;
    return {
      dependency,
      call,
      nth,
      ...(worker && { worker }),
      ways: waysOf(own),
    };
  });
  const cells = others.map(({ kind, name, verdict }) => ({
    kind,
    name,
    verdict: verdict.kind,
    text: verdict.text,
    ...(verdict.kind === "finding" && { rule: RULE_OF[kind] }),
  }));
  return { route: routeOf(task.step), scenario: task.id, calls, others: cells };
}

export function exploredIn({ observations }: History): ExploredRequest[] {
  return observations.flatMap((seen) => (seen.kind === "explore" ? requestOf(seen) : []));
}

/** Exploring may then take either request for both. */
export function areOnOneRoute(a: RequestStep, b: RequestStep): boolean {
  return routeOf(a) === routeOf(b);
}

/** Whether some trial was made, and nothing could be said of it. */
export function hasUndecided({ observations }: History): boolean {
  return observations.some(
    (seen) =>
      seen.kind === "explore" && [...seen.trials, ...seen.others].some(({ verdict }) => verdict.kind === "undecided"),
  );
}

/** Whether some trial was made, and what came of it judged. */
export function hasVerdict({ trials, others }: ExploreObservation): boolean {
  return [...trials, ...others].some(({ verdict }) => verdict.kind === "passed" || verdict.kind === "finding");
}
