/** What `explore` tried, as every format counts and names it. */
import type { CallFailure } from "../model/call.js";
import type { ExploredCall, ExploredRequest, Finding, Report, TrialCell } from "../model/report.js";
import { groupBy, unique } from "../util/group.js";
import { plural } from "../util/text.js";

export const WAYS: readonly CallFailure[] = ["error", "cut", "lost", "hang"];

export const VERDICTS: readonly TrialCell["verdict"][] = ["passed", "finding", "undecided", "not tried"];

export const VERDICT_TITLES: Record<TrialCell["verdict"], string> = {
  passed: "passed",
  finding: "with findings",
  undecided: "undecided",
  "not tried": "not tried",
};

export function trialsOf(requests: ExploredRequest[]): TrialCell[] {
  return requests.flatMap(({ calls, others = [] }) => [
    ...calls.flatMap(({ ways }) => WAYS.flatMap((way) => ways[way] ?? [])),
    ...others,
  ]);
}

/** How many trials have each of `VERDICTS`. */
export function countTrials(requests: ExploredRequest[]): number[] {
  const trials = trialsOf(requests);
  return VERDICTS.map((wanted) => trials.filter(({ verdict }) => verdict === wanted).length);
}

/** `4 requests on 3 routes, 14 calls, 44 trials: 40 passed, 2 with findings, 2 not tried`. */
export function describeTrials(requests: ExploredRequest[]): string {
  const routes = unique(requests.map(({ route }) => route));
  const calls = requests.flatMap((request) => request.calls);
  const counts = countTrials(requests);
  const outcomes = VERDICTS.flatMap((verdict, index) =>
    counts[index] ? `${counts[index]} ${VERDICT_TITLES[verdict]}` : [],
  );
  const sizes = [
    `${plural(requests.length, "request")} on ${plural(routes.length, "route")}`,
    ...(calls.length > 0 ? [plural(calls.length, "call")] : []),
    plural(trialsOf(requests).length, "trial"),
  ];
  return [sizes.join(", "), outcomes.join(", ")].filter(Boolean).join(": ");
}

/** Why trials have no verdict, the commonest reason first: `3 not tried: TLS hides the calls.` */
export function describeGaps(requests: ExploredRequest[]): string[] {
  const open = trialsOf(requests).filter(({ verdict }) => verdict === "not tried" || verdict === "undecided");
  return [...groupBy(open, ({ verdict, text }) => `${verdict}: ${text}`)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([reason, trials]) => `${trials.length} ${reason}`);
}

/** `INSERT INTO ledger`, and `INSERT INTO ledger #2` for the second of that name. */
export function nameOfCall({ call, nth, worker }: ExploredCall): string {
  return (nth > 1 ? `${call} #${nth}` : call) + (worker ? ` (worker ${worker})` : "");
}

/** The route, numbered where several requests on it were explored. */
export function nameOfRequest(request: ExploredRequest, all: ExploredRequest[]): string {
  const alike = all.filter(({ route }) => route === request.route);
  return alike.length > 1 ? `${request.route} (${alike.indexOf(request) + 1} of ${alike.length})` : request.route;
}

/** A finding stands for the like trials of other requests too: those on its route, or with none, on its dependency. */
export function isAbout({ scenario, route, dependency, replay }: Finding, request: ExploredRequest): boolean {
  if (scenario === request.scenario) return true;
  if (replay === undefined) return false;
  return route ? route === request.route : request.calls.some((call) => call.dependency === dependency);
}

/** The rules that the request's trials tripped. One that has only known findings there is marked so. */
export function rulesOfRequest(request: ExploredRequest, { findings, known = [] }: Report): string[] {
  const rules = trialsOf([request]).flatMap(({ verdict, rule }) => (verdict === "finding" && rule ? rule : []));
  return unique(rules).map((rule) => {
    const isHere = (finding: Finding): boolean => finding.rule === rule && isAbout(finding, request);
    return known.some(isHere) && !findings.some(isHere) ? `known ${rule}` : rule;
  });
}
