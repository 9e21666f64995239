import { setTimeout as sleep } from "node:timers/promises";
import { hasFailed } from "../criteria/scenario.js";
import type { Both } from "../match/noise/known.js";
import type { ScenarioObservation } from "../model/history.js";
import type { Report } from "../model/report.js";
import type { Plan, WorldTask } from "../model/task.js";
import { planDrills } from "../plan/drills.js";
import { parseDrill } from "../project/drill.js";
import { loadProject } from "../project/load.js";
import { withRecordings } from "../project/recordings.js";
import { replaceFile } from "../project/save.js";
import { chargesFrom } from "../rules/index.js";
import { type Charge, observed } from "../rules/rule.js";
import { stepType } from "../steps/index.js";
import { failedReport, fails } from "./conclude.js";
import { notesOnDates } from "./date-notes.js";
import { followLines } from "./follow-lines.js";
import { Job } from "./job.js";
import type { RecordOptions } from "./options.js";
import { addEffects } from "./pin-effects.js";
import { type Reconciled, reconcile } from "./reconcile.js";
import { dropKnownSteps, notesOnUnpinned, stopsOnlyAtKnown } from "./record-known.js";
import { isFiltered, noDrills, nothingToRun, selectDrills } from "./selection.js";
import { naturalPaces, steadyEffects } from "./steady-effects.js";

/** So that a clock that counts whole seconds reads differently in the second run. */
const BETWEEN_RUNS_MS = 1000;

/** A running service cannot be made fresh again, so under `--url` a file that writes is run only once. */
function secondPlan(plan: Plan, running: boolean): Plan {
  const onlyReads = (task: WorldTask): boolean =>
    task.kind === "scenario" && task.scenario.steps.every((step) => stepType(step).isRepeatable?.(step));
  return running ? { ...plan, worlds: plan.worlds.filter((tasks) => tasks.every(onlyReads)) } : plan;
}

/** The files in which a scenario did not run to its end, or against which something was found, unless that is known. */
function spoiledFiles({ draft, options }: Job, pairs: Both<ScenarioObservation>[]): Set<string | undefined> {
  const fileOf = new Map(draft.scenarios.map(({ id, file }) => [id, file]));
  // A leaked secret fails the run, but the recording is faithful and does not hold it.
  const blocking = draft.findings.filter((finding) => fails(finding, options.strict) && finding.rule !== "secret-leak");
  const cutShort = pairs.filter((runs) => runs.some(hasFailed) && !stopsOnlyAtKnown(runs, draft.known ?? []));
  return new Set([
    ...blocking.map(({ scenario = "" }) => fileOf.get(scenario)),
    ...cutShort.map(([{ task }]) => task.at.file),
  ]);
}

function save({ project, draft }: Job, spoiled: Set<string | undefined>, { recordings }: Reconciled): void {
  const recorded = new Set([...recordings.keys()].map(({ at }) => at.file));
  const changes = project.drills
    .filter(({ file }) => recorded.has(file) && !spoiled.has(file))
    .map((drill) => ({ drill, bytes: withRecordings(project, drill, recordings, draft.notes) }));
  for (const { drill, bytes } of changes) {
    if (!bytes) continue;
    const { file } = drill;
    if (replaceFile(project.root, file, bytes).hasNewOwner)
      draft.notes.push({ message: "The file is now yours: you could replace it, but not write into it.", file });
    draft.written?.push(file);
    followLines(draft, drill, parseDrill(bytes, file, project.config));
  }
}

function ruleAndPlace({ rule, at }: Charge): string {
  return JSON.stringify([rule, at]);
}

async function observe(job: Job): Promise<void> {
  const { project, options, draft } = job;
  const running = options.url !== undefined;
  draft.written = [];
  if (project.drills.length === 0) throw noDrills();
  const planned = planDrills(project.config, selectDrills(project, options), {
    floor: false,
    cold: false,
    budgets: false,
    running,
  });
  const plan = { ...planned, onSuspicion: [] };
  if (plan.worlds.length === 0) throw nothingToRun();

  const [firstPace, secondPace] = naturalPaces(project.config);
  const first = await job.run(plan, { pace: firstPace });
  // A world whose effects were watched has waited longer than that already.
  const hasLingered = first.observations.every(
    (seen) => seen.kind === "scenario" && seen.steps.at(-1)?.effects?.read.length && !seen.faults.length,
  );
  if (!first.error && !hasLingered) await sleep(BETWEEN_RUNS_MS, undefined, { signal: options.signal });
  const second = first.error ? first : await job.run(secondPlan(plan, running), { pace: secondPace });
  const [evidence, again] = [job.evidence(first), job.evidence(second)];
  const repeats = new Map(observed(again, "scenario").map((seen) => [seen.task, seen]));
  const pairs = observed(evidence, "scenario").map(
    (seen): Both<ScenarioObservation> => [seen, repeats.get(seen.task) ?? seen],
  );
  const reconciled = reconcile(pairs, evidence, project.root);

  const charges = [...chargesFrom(evidence), ...reconciled.charges];
  const known = new Set(charges.map(ruleAndPlace));
  job.enter(first, [...charges, ...chargesFrom(again).filter((charge) => !known.has(ruleAndPlace(charge)))]);
  dropKnownSteps(reconciled.recordings, draft.known ?? []);
  draft.notes.push(
    ...notesOnUnpinned(observed(evidence, "scenario"), reconciled.recordings, draft.known ?? [], project),
  );
  draft.notes.push(...notesOnDates(pairs, reconciled));
  draft.complete &&= !isFiltered(options);
  if (second.error) throw second.error;
  const spoiled = spoiledFiles(job, pairs);
  const sound = { ...plan, worlds: plan.worlds.filter((tasks) => !spoiled.has(tasks[0]?.at.file)) };
  const steadied = await steadyEffects(job, sound, [first, second], reconciled.recordings);
  draft.notes.push(...addEffects(reconciled.recordings, steadied, job));
  // Lets in a signal that came while the runs were being compared.
  await sleep(10, undefined, { signal: options.signal });
  save(job, spoiled, reconciled);
}

/** Runs drills twice from fresh, and writes what was observed into them. Never throws. */
export async function record(options: RecordOptions = {}): Promise<Report> {
  try {
    return await Job.perform("record", loadProject(options), options, observe);
  } catch (error) {
    return failedReport("record", error);
  }
}
