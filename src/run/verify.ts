import { InconclusiveError, UsageError } from "../core/errors.js";
import type { GateCheck, Project } from "../model/config.js";
import type { Skipped } from "../model/history.js";
import type { Report } from "../model/report.js";
import type { UpgradeTask } from "../model/task.js";
import { planDrills, requireComparisons } from "../plan/drills.js";
import { pathsOfReplays, pathsToExplore } from "../plan/explore.js";
import { inShard } from "../plan/select.js";
import { floorTasks } from "../plan/tasks.js";
import { planUpgrade } from "../plan/upgrade.js";
import { loadProject } from "../project/load.js";
import { chargesFrom } from "../rules/index.js";
import { observed } from "../rules/rule.js";
import { plural } from "../util/text.js";
import { failedReport, fails } from "./conclude.js";
import {
  requireNoSuspect,
  requireOnCourse,
  requireReplaysJudged,
  requireStranger,
  requireTrials,
} from "./explore-proof.js";
import { exploredIn } from "./explored.js";
import { Job, type JobOptions } from "./job.js";
import type { VerifyOptions } from "./options.js";
import { budgetResult } from "./results.js";
import { isFiltered, maxTimeOf, noDrills, notesOnLeftOut, nothingToRun, selectDrills, shardOf } from "./selection.js";

/** The checks that the flags and the config's `gate` ask for. Each takes a service that firedrill starts. */
function checksOf({ project: { config }, draft }: Job, options: VerifyOptions): Record<GateCheck, boolean> {
  const running = options.url !== undefined;
  const flag = (["cold", "explore", "upgrade"] as const).find((name) => options[name]);
  if (running && flag)
    throw new UsageError(`--${flag} needs fresh starts, and under --url the service is already running.`);
  if (running && config.gate.length > 0)
    draft.notes.push({
      message: `Under --url, the gate's checks were not run: ${config.gate.join(", ")}.`,
      file: config.file,
    });
  const isOn = (name: GateCheck): boolean => !!options[name] || (!running && config.gate.includes(name));
  if (options.maxTime !== undefined && !isOn("explore")) throw new UsageError("--max-time needs --explore.");
  return { cold: isOn("cold"), budgets: isOn("budgets"), explore: isOn("explore"), upgrade: isOn("upgrade") };
}

/** The rehearsal of the deploy. Where there is none to make, the report says why. */
function upgradeOf({ project: { config }, draft, options }: Job, isAsked = false): UpgradeTask | undefined {
  const { release } = options;
  if (!release && isAsked) throw new UsageError("--upgrade needs --base, which names the code that is deployed now.");
  const found = release?.() ?? "that takes --base";
  const planned = typeof found === "string" ? found : planUpgrade(config, found);
  if (typeof planned !== "string") return planned;
  draft.notes.push({ message: `The deploy was not rehearsed: ${planned}.`, file: config.file });
  return undefined;
}

async function runGate(job: Job, options: VerifyOptions): Promise<void> {
  const { project, draft } = job;
  const { shard } = options;
  const { cold, budgets, explore, upgrade } = checksOf(job, options);
  const running = options.url !== undefined;
  const selected = selectDrills(project, options);
  const isFirstShard = (shard?.index ?? 1) === 1;
  /** Whether it does what is done once for the project, such as the floor. */
  const isLead = !isFiltered(options) && isFirstShard;
  const runsAll = !isFiltered(options) && (shard?.count ?? 1) === 1;
  if (shard) draft.shard = shardOf(project, selected, { ...options, shard }, [cold, budgets, explore]);
  requireComparisons(selected);

  const hasFloor = !isFiltered(options) && !running && floorTasks(project.config).length > 0;
  const drills = inShard(selected, shard, hasFloor);
  const plan = planDrills(project.config, drills, { floor: isLead, cold, budgets, running });
  const paths = running ? [] : [...(explore ? pathsToExplore(project, drills) : []), ...pathsOfReplays(drills)];
  if (plan.worlds.length + paths.length === 0 && !plan.timed.some(({ kind }) => kind === "budget")) {
    const skipped = plan.skipped.map((skip): Skipped => ({ kind: "skipped", ...skip }));
    job.enter({ observations: [], skipped, connected: [] }, []);
    throw project.drills.length === 0 ? noDrills() : nothingToRun();
  }
  const isRehearsed = upgrade && isFirstShard && (isLead || options.upgrade);
  const run = await job.run({
    ...plan,
    upgrade: isRehearsed ? upgradeOf(job, options.upgrade) : undefined,
    ...(paths.length > 0 && { exploration: { paths, maxMs: maxTimeOf(options) } }),
  });
  const evidence = {
    ...job.evidence(run),
    allDrills: isLead && !running && !run.error ? project.drills : undefined,
    sharded: !!shard,
  };
  job.enter(run, chargesFrom(evidence));
  draft.complete &&= runsAll;
  if (upgrade && isFirstShard && !isRehearsed)
    draft.notes.push({ message: "The deploy was not rehearsed, since only some drills were chosen. Add --upgrade." });
  draft.notes.push(...notesOnLeftOut(project, selected, draft.findings));
  if (explore || paths.length > 0) draft.explored = exploredIn(run);
  for (const { task, hasMigration } of observed(evidence, "upgrade"))
    draft.upgrade = { scenario: task.id, hasMigration };
  if (budgets) draft.budgets = observed(evidence, "budget").map(budgetResult);

  const budgetCount = selected.flatMap((drill) => drill.budgets).length;
  if (!budgets && budgetCount > 0)
    draft.notes.push({ message: `--budgets would also run ${plural(budgetCount, "budget")}.` });
  if (options.budgets && budgetCount === 0) draft.notes.push({ message: "--budgets found no budget in any drill." });
  if (run.error) throw run.error;
  if (project.drills.length + paths.length === 0) throw noDrills();
  const { known = [] } = draft;
  if (known.length === 0 && draft.scenarios.every(({ status }) => status === "skipped"))
    throw new InconclusiveError("No scenario ran to its end.");
  if (draft.findings.some((finding) => fails(finding))) return;
  const drilled = new Set(observed(evidence, "scenario").map(({ task }) => task.id));
  const stops = [...known, ...draft.findings].filter(
    ({ rule, scenario = "" }) => drilled.has(scenario) && (rule === "mismatch" || rule === "crash"),
  );
  requireOnCourse(run, (file) => stops.some((finding) => finding.file === file));
  requireReplaysJudged(run);
  requireNoSuspect(run);
  requireStranger(run, project.config);
  if (explore && runsAll) requireTrials(run);
}

/** The floor and the drills of a project that is already loaded. Never throws. */
export function verifyProject(project: Project, options: VerifyOptions & JobOptions): Promise<Report> {
  return Job.perform("verify", project, options, (job) => runGate(job, options));
}

/** The merge gate. Never throws, and never writes a drill. */
export async function verify(options: VerifyOptions = {}): Promise<Report> {
  try {
    return await verifyProject(loadProject(options), options);
  } catch (error) {
    return failedReport("verify", error);
  }
}
