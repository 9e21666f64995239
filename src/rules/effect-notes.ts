/** What is worth saying about effects, and fails nothing. */
import { isRepeatable } from "../criteria/answers.js";
import { holdsKeys } from "../criteria/effects.js";
import { isWatched } from "../criteria/scenario.js";
import { Exclusions, pinnable } from "../effects/exclusions.js";
import { fullPlaceOf } from "../effects/places.js";
import type { DependencyConfig } from "../model/config.js";
import type { BlindSpot, Effect } from "../model/effect.js";
import type { StepResult, WatchedStep } from "../model/history.js";
import type { Note } from "../model/report.js";
import { unique } from "../util/group.js";
import { describeRequest } from "../util/http.js";
import { type Evidence, stepsIn } from "./rule.js";
import { describePlace } from "./show-effects.js";

function watchedSteps(evidence: Evidence): WatchedStep[] {
  return stepsIn(evidence).filter(isWatched);
}

/** `a, b, c and 2 more`. */
export function listOf(items: string[]): string {
  const all = unique(items);
  const shown = all.length > 4 ? [...all.slice(0, 3), `${all.length - 3} more`] : all;
  return [shown.slice(0, -1).join(", "), shown.at(-1)].filter(Boolean).join(" and ");
}

/** One note for each dependency that does things by itself. `places` are such as `db.heartbeats`. */
export function notesOnBackground(places: string[], dependencies: DependencyConfig[]): Note[] {
  return dependencies.flatMap(({ name, at }) => {
    const own = places.filter((place) => place.startsWith(`${name}.`)).map((place) => place.slice(name.length + 1));
    const message = `Background effects on ${name} were left out, since they also come with no request: ${listOf(own)}. If no request has a part in them, listing them under \`ignoreEffects\` saves finding that out.`;
    return own.length > 0 ? { message, ...at } : [];
  });
}

/** One note for each dependency with keys that a recording leaves out on a guess. */
export function notesOnPassingKeys(effects: Effect[], dependencies: DependencyConfig[]): Note[] {
  return dependencies.flatMap((dependency) => {
    const { name, at } = dependency;
    const ignored = new Exclusions(dependency);
    const tables = effects
      .flatMap((effect) =>
        effect.kind !== "call" && effect.dependency === name && effect.seemsPassing ? effect.table.name : [],
      )
      .filter((table) => !ignored.hasTable(table));
    const message = `These keys of ${name} were taken for a cache, a lock or a rate limit, and are not pinned: ${unique(tables).sort().join(", ")}. Ask for any that hold data under \`expect.effects\`, and list the others under \`ignoreEffects\`.`;
    return tables.length > 0 ? { message, ...at } : [];
  });
}

/** Whether a step's recording pins effects that were not compared. */
export function leavesEffectsUncompared(evidence: Evidence): boolean {
  const isLeftOut = ({ step, effects }: StepResult, dependency: DependencyConfig): boolean =>
    !!step.recorded?.effects?.[dependency.name] &&
    !Exclusions.of(dependency, step.recorded).isAll &&
    (!effects || (effects.isReplay && !effects.read.includes(dependency.name)));
  const steps = stepsIn(evidence);
  return (
    !evidence.recording &&
    steps.some((step) => evidence.config.dependencies.some((dependency) => isLeftOut(step, dependency)))
  );
}

function notesOnBlindSpots(evidence: Evidence): Note[] {
  const { config, recording } = evidence;
  const spots = watchedSteps(evidence).flatMap(({ step, effects }): BlindSpot[] =>
    recording || step.recorded ? effects.unread : [],
  );
  return config.dependencies.flatMap(({ name, ignoreEffects, at }) => {
    const { reason } = spots.find(({ dependency }) => dependency === name) ?? {};
    return reason && ignoreEffects !== true
      ? { message: `The effects on ${name} are not checked: ${reason}.`, ...at }
      : [];
  });
}

function notesOnUnrecordedKeys(evidence: Evidence): Note[] {
  return evidence.config.dependencies.filter(holdsKeys).flatMap((dependency) => {
    const { name, at } = dependency;
    const requests = watchedSteps(evidence)
      .filter(({ step, effects }) => effects.isReplay && Exclusions.of(dependency, step.recorded).isAll)
      .filter(({ effects }) => pinnable(effects.all, [dependency], [], effects.now).length > 0)
      .map(({ step }) => describeRequest(step));
    const message = `The effects on ${name} are not in the recording of ${listOf(requests)}. \`firedrill record\` pins them.`;
    return requests.length > 0 ? { message, ...at } : [];
  });
}

function notesOnRunningService(evidence: Evidence): Note[] {
  const unwatched = stepsIn(evidence).filter(({ effects }) => !effects);
  const matters = ({ step }: StepResult): boolean =>
    evidence.recording ? !isRepeatable(step) && evidence.config.dependencies.length > 0 : !!step.recorded?.effects;
  return unwatched.some(matters)
    ? [{ message: "Effects are not checked: under --url the service's dependencies are not ours." }]
    : [];
}

function stepNotes({ step, effects, differences }: WatchedStep, recording: boolean): string[] {
  const request = describeRequest(step);
  const { additions, unrepeated, all, isReplay } = effects;
  const bodies = all.flatMap((effect) =>
    effect.kind === "call" && effect.unread && (isReplay || recording)
      ? `A call of ${request}, ${fullPlaceOf(effect)}, is checked without its body: ${effect.unread}.`
      : [],
  );
  const isClean = differences.length === 0 && effects.differences.length === 0;
  const places = unrepeated.map(({ dependency, place }) => `${dependency}.${place}`);
  return [
    ...bodies,
    ...(isClean && additions.length > 0
      ? [
          `The effects of ${request} now also have ${listOf(additions.map(describePlace))}. \`firedrill record\` pins what is new.`,
        ]
      : []),
    ...(places.length > 0
      ? [
          `The effects of ${request} on ${listOf(places)} differed in one run, and not in two more. If that is no fault of the service, list them under \`ignoreEffects\`.`,
        ]
      : []),
  ];
}

export function notesOnEffects(evidence: Evidence): Note[] {
  const steps = watchedSteps(evidence);
  const background = evidence.recording ? [] : steps.flatMap(({ effects }) => effects.background);
  return [
    ...notesOnBlindSpots(evidence),
    ...notesOnUnrecordedKeys(evidence),
    ...notesOnRunningService(evidence),
    ...notesOnBackground(background, evidence.config.dependencies),
    ...steps.flatMap((result) =>
      stepNotes(result, evidence.recording).map((message) => ({ message, ...result.step.at })),
    ),
  ];
}
