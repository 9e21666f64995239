/** What went wrong in one run of a release's drill file. */
import { withLostIndex } from "../criteria/lost-index.js";
import { forbiddenScans } from "../criteria/queries.js";
import type { Config } from "../model/config.js";
import type { EffectDifference } from "../model/effect.js";
import type { ScenarioObservation, StepResult } from "../model/history.js";
import type { Refusal, Trouble } from "../model/upgrade.js";

export const NO_SYMPTOMS = { differences: [], effects: [], scans: [], refusals: [] };

export interface TroubleContext {
  config: Config;
  /** Whether the branch has dropped it: `db.users`, `db.users.name`. */
  isDropped(place: string): boolean;
}

/** A schema may add to what a request does, as a trigger that fills a new column does. It may not take away. */
function isLoss({ dependency, place, part, wanted }: EffectDifference, { isDropped }: TroubleContext): boolean {
  const table = `${dependency}.${place}`;
  return wanted !== undefined && !isDropped(table) && !isDropped(`${table}.${part}`);
}

/** A step that asks for a refusal, or runs under a fault, is meant to meet errors. */
function expectsErrors({ exchange, failed, without }: StepResult): boolean {
  return (
    (exchange.answer.status ?? 0) >= 400 || Object.keys(exchange.faults).length > 0 || !!failed || without.length > 0
  );
}

function troublesInScenario(seen: ScenarioObservation, refusals: Refusal[], context: TroubleContext): Trouble[] {
  const { steps, task, log, failure, crash } = seen;
  const inSteps = steps.flatMap((result, index): Trouble[] => {
    const { step, exchange, differences, queries } = result;
    const [from, to] = [index === 0 ? 0 : exchange.time, steps[index + 1]?.exchange.time ?? Infinity];
    const own = refusals.filter(({ time }) => time >= from && time < to);
    const effects = (result.effects?.differences ?? []).filter((difference) => isLoss(difference, context));
    const scans = withLostIndex(queries, step.recorded?.queries ?? []).flatMap((query) =>
      forbiddenScans(query, context.config).map(({ table }) => table),
    );
    if (differences.length + effects.length + scans.length === 0 && (own.length === 0 || expectsErrors(result)))
      return [];
    const request = { step, exchange };
    return [{ place: `${task.id} ${index}`, at: step.at, request, differences, effects, scans, refusals: own, log }];
  });
  const mishap = crash ? `${crash.subject} ${crash.description}.` : failure?.message;
  if (!mishap || inSteps.some(({ differences }) => differences.length > 0)) return inSteps;
  const at = failure?.at ?? steps.at(-1)?.step.at ?? task.at;
  return [...inSteps, { ...NO_SYMPTOMS, place: `${task.id} end`, at, mishap, refusals, log }];
}

/** An error of the database's counts even where the answer is the usual one, since the old code may have swallowed it. */
export function troublesIn(scenarios: ScenarioObservation[], refusals: Refusal[], context: TroubleContext): Trouble[] {
  return scenarios.flatMap((seen, index) => {
    const [from, to] = [index === 0 ? 0 : seen.started, scenarios[index + 1]?.started ?? Infinity];
    const own = refusals.filter(({ time }) => time >= from && time < to);
    return troublesInScenario(seen, own, context);
  });
}

/** Whether more went wrong than the database's errors. */
export function isFelt({ mishap, differences, effects, scans }: Trouble): boolean {
  return !!mishap || differences.length + effects.length + scans.length > 0;
}

/** Whether its scenario ended there. */
export function cutsShort({ differences, mishap }: Trouble): boolean {
  return differences.length > 0 || !!mishap;
}

function symptomsOf({ place, mishap, differences, effects, scans }: Trouble): string[] {
  const parts = [
    ...(mishap ? ["mishap"] : []),
    ...differences.map(({ where, got }) => (where === "status" ? `status ${got}` : where)),
    ...effects.map((effect) => `${effect.dependency} ${effect.place} ${effect.kind} ${effect.part}`),
    ...scans,
  ];
  return parts.map((part) => `${place} ${part}`);
}

/** An error may come from a timer, and so at another step in each run. */
function errorsOf({ refusals }: Pick<Trouble, "refusals">): string[] {
  return refusals.map(({ dependency, code, message }) => `${dependency} ${code} ${message.replace(/\d+/g, "0")}`);
}

export interface FileRun {
  troubles: Trouble[];
  /** All of them, whether or not a step was meant to meet them. */
  refusals: Refusal[];
}

/** Those of the first run that the second shows again, and that a run on the release's own schema does not. */
export function confirmed(first: FileRun, second: FileRun, control: FileRun): Trouble[] {
  const signsOf = (run: FileRun): Set<string> => new Set([...run.troubles.flatMap(symptomsOf), ...errorsOf(run)]);
  const [again, usual] = [signsOf(second), signsOf(control)];
  const isNew = (sign: string): boolean => again.has(sign) && !usual.has(sign);
  const all = first.troubles.flatMap((trouble) => {
    const refusals = trouble.refusals.filter((refusal) => errorsOf({ refusals: [refusal] }).some(isNew));
    if (symptomsOf(trouble).some(isNew)) return { ...trouble, refusals };
    return refusals.length > 0 ? { ...trouble, ...NO_SYMPTOMS, mishap: undefined, refusals } : [];
  });
  // Later scenarios lack the rows of one that was cut short, which only an error of their own tells from a second cause.
  const cut = all.findIndex(cutsShort);
  return all.filter(({ refusals }, index) => cut < 0 || index <= cut || refusals.length > 0);
}
