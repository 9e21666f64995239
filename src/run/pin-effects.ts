/** Adds each step's effects to its recording. */

import { changesElsewhere } from "../criteria/effects.js";
import { pinnable } from "../effects/exclusions.js";
import { GeneratedIds } from "../effects/pin/ids.js";
import { effectsIn, pinEffects, type StepRuns } from "../effects/pin/step.js";
import { fullPlaceOf, placeInSignature } from "../effects/places.js";
import { textOfRequest } from "../match/noise/dates/calendar.js";
import type { Both } from "../match/noise/known.js";
import type { Recorded, RequestStep } from "../model/drill.js";
import type { RecordedEffects } from "../model/effect.js";
import type { StepResult } from "../model/history.js";
import type { Note } from "../model/report.js";
import { listOf, notesOnBackground, notesOnPassingKeys } from "../rules/effect-notes.js";
import { describeRequest } from "../util/http.js";
import { given } from "../util/objects.js";
import type { Job } from "./job.js";
import { runsOf } from "./reconcile.js";
import type { Steadied } from "./steady-effects.js";

interface Pinned {
  recorded: RecordedEffects;
  note?: string;
}

/** What all steps of a file are pinned with. */
type FileContext = Pick<StepRuns, "ids" | "sent" | "background" | "unsteady">;

function pinStep(both: Both<StepResult>, context: FileContext, job: Job): Pinned {
  const { ids, background } = context;
  const [{ step, effects: first, exchange, values }, { effects: second }] = both;
  const { config, root } = job.project;
  // Under --url nothing was seen, and nothing that was pinned is given up.
  if (!first || !second) return { recorded: effectsIn(step.recorded) };
  ids.learn(step, first.all, values);
  const request = describeRequest(step);
  if (step.expect?.eventually) {
    const places = pinnable(first.all, config.dependencies, background, first.now).map(fullPlaceOf);
    const note = `${request} is sent until it holds, so its effects on ${listOf(places)} are not pinned. \`expect.effects\` can ask for them.`;
    return { recorded: {}, note: places.length > 0 ? note : undefined };
  }
  const pinned = pinEffects({
    ...runsOf(both, config, job.redactor, root),
    ...context,
    step,
    seen: [first, second],
    dependencies: config.dependencies,
    faulted: config.dependencies
      .filter((dependency) => changesElsewhere(dependency) && exchange.faults[dependency.name])
      .map(({ name }) => name),
  });
  const note = `The effects of ${request} differ between clean runs in ${listOf(pinned.unsteady)}, so that is left out as background.`;
  return { recorded: pinned.recorded, note: pinned.unsteady.length > 0 ? note : undefined };
}

/** Changes `recordings`, and gives the notes on what was left out. */
export function addEffects(recordings: Map<RequestStep, Recorded>, { files, habits }: Steadied, job: Job): Note[] {
  const notes: Note[] = [];
  for (const file of files) {
    const sent = file.pair[0].map(({ step }) => textOfRequest(step)).join("\n");
    const context = { ids: new GeneratedIds(), sent, background: habits.effects, unsteady: file.unsteady };
    for (const [index, first] of file.pair[0].entries()) {
      const { step } = first;
      const known = recordings.get(step);
      if (!known) continue;
      const { recorded, note } = pinStep([first, file.pair[1][index] ?? first], context, job);
      const { queries, ...answer } = known;
      recordings.set(step, given({ ...answer, ...recorded, queries }));
      if (note) notes.push({ message: note, ...step.at });
    }
  }
  const places = habits.effects.map(placeInSignature);
  const { dependencies } = job.project.config;
  const seen = files.flatMap(({ pair }) => pair[0].flatMap(({ effects }) => effects?.all ?? []));
  return [...notesOnBackground(places, dependencies), ...notesOnPassingKeys(seen, dependencies), ...notes];
}
