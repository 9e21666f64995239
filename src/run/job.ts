import { setMaxListeners } from "node:events";
import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { loadContract } from "../contract/index.js";
import { UsageError } from "../core/errors.js";
import { MIN_SECRET_LENGTH, Redactor } from "../core/redactor.js";
import { usedDependencies } from "../criteria/felt.js";
import type { Watching } from "../engine/effects/pace.js";
import { Engine } from "../engine/run-plan.js";
import type { Config, Project } from "../model/config.js";
import type { ContractJudge } from "../model/contract.js";
import type { History } from "../model/history.js";
import type { Note, Report } from "../model/report.js";
import type { Plan } from "../model/task.js";
import type { Release } from "../model/upgrade.js";
import { leavesEffectsUncompared } from "../rules/effect-notes.js";
import { toFindings } from "../rules/index.js";
import { notesOn } from "../rules/notes.js";
import { type Charge, type Evidence, exchangesOf } from "../rules/rule.js";
import { notesOnUnheardWorkers } from "../rules/workers.js";
import { notesOnUnchecked } from "../steps/unchecked.js";
import type { WorldContext } from "../world/context.js";
import { inheritedEnv, literalEnv } from "../world/environment.js";
import { hideDeclared } from "../world/secrets.js";
import { Stage } from "../world/stage.js";
import { runningTarget, type Target } from "../world/target.js";
import { conclude, type Draft, emptyDraft, failureOf } from "./conclude.js";
import { hasUndecided } from "./explored.js";
import { rowsWithKnown, type Sifted, siftFindings } from "./known.js";
import type { RecordOptions } from "./options.js";
import { replayDrill } from "./replay-drill.js";
import { scenarioResults } from "./results.js";
import { mayLackDrills } from "./selection.js";
import { notesOnSpareEntries } from "./spare-entries.js";
import { requireRecordings, withoutUnrecorded } from "./unrecorded.js";

export function folderInRepository(root: string): string {
  for (let folder = root; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, ".git"))) return relative(folder, root);
  }
  return "";
}

/** The declared secrets that the redactor cannot hide. */
function notesOnSecrets({ secrets, service, file }: Config): Note[] {
  return secrets.flatMap((name) => {
    const { length } = service.env[name] ?? process.env[name] ?? "";
    if (length >= MIN_SECRET_LENGTH) return [];
    const reason = length === 0 ? "is not set" : "is too short to be recognised";
    return { message: `The secret ${name} ${reason}, so it cannot be hidden.`, file };
  });
}

export interface JobOptions extends RecordOptions {
  /** Is given the history behind the report, unredacted. */
  onHistory?(history: History): void;
  /** Under `--base`: what `--upgrade` deploys over, or why there is nothing. */
  release?(): Release | string;
}

interface PlanOptions extends Partial<Watching> {
  /** How many worlds run at once, unless the user says. */
  defaultJobs?: number;
}

/** Worlds that only wait for late effects need no processor, so this many may stay open beside those at work. */
const IDLE_JOBS = 4;

/** One `verify`, `record`, `audit` or `explore`: it runs plans, fills in a report, and lets nothing out unredacted. */
export class Job {
  readonly redactor = new Redactor();
  readonly draft: Draft;
  #contract: ContractJudge | undefined;
  #entered: { run: History; spare: Sifted["spare"] } | undefined;

  private constructor(
    command: Report["command"],
    readonly project: Project,
    readonly options: JobOptions,
  ) {
    this.draft = { ...emptyDraft(command), folder: folderInRepository(project.root) };
    hideDeclared(this.redactor, project.config, process.env);
  }

  /** Has `work` fill in the draft. Whatever it throws becomes the report's error. */
  static async perform(
    command: Report["command"],
    project: Project,
    options: JobOptions,
    work: (job: Job) => Promise<void>,
  ): Promise<Report> {
    const started = performance.now();
    const job = new Job(command, command === "verify" ? withoutUnrecorded(project) : project, options);
    const done = work(job).then(() => job.#finish());
    const failure = await done.then(
      () => undefined,
      (thrown) => failureOf(options.signal?.aborted ? new DOMException("", "AbortError") : thrown),
    );
    job.draft.ms = Math.round(performance.now() - started);
    return job.redactor.deep(conclude(job.draft, { strict: options.strict, failure }));
  }

  /** Starts the dependencies, runs the plan and stops them again. */
  async run(
    plan: Plan,
    { defaultJobs = Math.max(2, availableParallelism()), ...watching }: PlanOptions = {},
  ): Promise<History> {
    const { project, redactor, draft } = this;
    const { jobs = defaultJobs, url, remote = false, onProgress = () => {} } = this.options;
    if (!Number.isInteger(jobs) || jobs < 1) throw new UsageError("--jobs must be a whole number, 1 or more.");
    this.#contract ??= project.contract;
    if (project.config.openapi) this.#contract ??= await loadContract(project.config.openapi, project.read);
    // A signal of our own, since every request and wait listens on it.
    const signal = AbortSignal.any(this.options.signal ? [this.options.signal] : []);
    setMaxListeners(0, signal);

    for (const note of notesOnUnchecked(project.config)) this.#note(note);
    onProgress({ kind: "phase", text: "Starting the dependencies" });
    const setUp = plan.upgrade && new (await import("../engine/upgrade/boot.js")).SetUpLog(project.config);
    const play = async (venue: Stage | Target, shared: WorldContext): Promise<History> => {
      const idleJobs = this.options.jobs === undefined ? IDLE_JOBS : 0;
      const recording = draft.command === "record";
      const run = await new Engine(venue, { ...shared, jobs, idleJobs, onProgress, recording, watching, setUp }).run(
        plan,
      );
      signal.throwIfAborted();
      return run;
    };
    const shared = { project, redactor, signal, onNote: (note: Note): void => this.#note(note) };
    if (url === undefined) {
      const use = (stage: Stage): Promise<History> => {
        draft.dependencies = stage.descriptions;
        return play(stage, stage.shared);
      };
      return Stage.use(shared, use, { fill: setUp?.fill });
    }
    const target = await runningTarget(url, remote, this.#runningEnv());
    return play(target, shared).finally(() => target.agent?.destroy());
  }

  evidence(history: History): Evidence {
    const { project, redactor, draft } = this;
    return {
      observations: history.observations,
      used: usedDependencies(history),
      config: project.config,
      redactor,
      recording: draft.command === "record",
      contract: this.#contract,
      replayOf: (seen, what) => replayDrill(project, seen, what),
    };
  }

  /** Puts the run and the charges against it into the report. */
  enter(run: History, charges: Charge[]): void {
    const { draft, project, redactor, options } = this;
    options.onHistory?.(run);
    const evidence = this.evidence(run);
    const all = toFindings(charges, project.config);
    const { findings, known, notes, spare } = siftFindings(all, project.accepted ?? [], redactor);
    this.#entered = { run, spare };
    draft.findings = findings;
    if (known.length > 0) draft.known = known;
    draft.notes.push(...notes);
    draft.scenarios = scenarioResults(run, draft.findings, redactor, options.strict);
    draft.scenarios = rowsWithKnown(draft.scenarios, run, known);
    draft.complete = draft.scenarios.every(({ status }) => status !== "skipped") && !mayLackDrills(project);
    draft.complete &&= !leavesEffectsUncompared(evidence) && !hasUndecided(run);
    draft.complete &&= !run.observations.some((seen) => seen.kind === "upgrade" && seen.gaps.length > 0);
    draft.complete &&= notesOnUnheardWorkers(evidence).length === 0;
    for (const { message, file } of project.unsearched ?? []) draft.notes.push({ message, file });
    draft.notes.push(...notesOn(evidence), ...notesOnSecrets(project.config));
    if (this.#contract) draft.coverage = this.#contract.coverage(run.observations.flatMap(exchangesOf));
  }

  /** Only once the work has ended is it known how much the run stood for. */
  #finish(): void {
    if (!this.#entered) return;
    const { draft, project, options } = this;
    draft.notes.push(...notesOnSpareEntries(this.#entered.spare, draft, project.config, options));
    requireRecordings(this.#entered.run);
  }

  #note(note: Note): void {
    if (!this.draft.notes.some((other) => isDeepStrictEqual(other, note))) this.draft.notes.push(note);
  }

  /** Under `--url` a variable that is not set falls back on the plain text that `service.env` gives it. */
  #runningEnv(): NodeJS.ProcessEnv {
    const env = { ...literalEnv(this.project.config), ...inheritedEnv() };
    hideDeclared(this.redactor, this.project.config, env);
    return env;
  }
}
