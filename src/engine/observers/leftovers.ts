/**
 * A job that one request has queued may run during a later one. It runs only once, so listening afterwards shows
 * nothing. Before a new scan fails a step, the file is therefore run again, with a pause before that step.
 */
import { setTimeout as sleep } from "node:timers/promises";
import { withLostIndex } from "../../criteria/lost-index.js";
import { forbiddenScans } from "../../criteria/queries.js";
import { pairWithPins } from "../../criteria/query-pins.js";
import type { Config } from "../../model/config.js";
import type { RequestStep } from "../../model/drill.js";
import type { ScenarioObservation, StepResult } from "../../model/history.js";
import type { Query } from "../../model/query.js";
import type { ScenarioTask } from "../../model/task.js";
import type { Session } from "../session.js";
import { ShapeListener, shapeKey } from "./queries.js";

/**
 * The scans that would fail the step, and that its recording does not show to be its own. The old recording counts in
 * `record` too: a job's scan would be pinned on the step, and would then excuse one that the step does send.
 */
function suspectsIn({ step, queries }: StepResult, config: Config): Query[] {
  const pins = step.recorded?.queries ?? [];
  const held = step.expect?.queries ? queries : withLostIndex(queries, pins);
  const failing = held.filter((query) => forbiddenScans(query, config).length > 0);
  if (failing.length === 0) return [];
  const { pinOf } = pairWithPins(queries, pins);
  return failing.filter((query) => !pinOf.has(query));
}

/** Follows the second run, and takes out of the first run's steps what it shows to be left over from earlier work. */
export class LeftoverWatch {
  /**
   * How often each shape has come in a pause, less what that has excused. Only a pause is evidence: at any other time
   * a statement may be an earlier step's own.
   */
  readonly #unasked = new Map<string, number>();
  /** Shapes that a request has sent after a pause. No other step waits for these. */
  readonly #proven = new Set<string>();

  constructor(private readonly accused: Map<StepResult, Query[]>) {}

  async around(session: Session, step: RequestStep, send: () => Promise<StepResult>): Promise<StepResult> {
    const [first, scans = []] = [...this.accused].find(([result]) => result.step === step) ?? [];
    const suspects = scans.filter((query) => !this.#proven.has(shapeKey(query)));
    if (!first || suspects.length === 0) return send();

    const listener = new ShapeListener(session);
    await sleep(session.config.service.detectWithin, undefined, { signal: session.signal });
    for (const query of await listener.next()) this.#count(query, query.count);
    const again = await send();
    for (const query of await listener.end()) this.#proven.add(shapeKey(query));
    if (again.exchange.answer.status !== first.exchange.answer.status) return again;

    const leftovers = suspects.filter(
      (query) => query.count <= (this.#unasked.get(shapeKey(query)) ?? 0) && !this.#proven.has(shapeKey(query)),
    );
    for (const query of leftovers) this.#count(query, -query.count);
    first.queries = first.queries.filter((query) => !leftovers.includes(query));
    return again;
  }

  #count(query: Query, times: number): void {
    this.#unasked.set(shapeKey(query), (this.#unasked.get(shapeKey(query)) ?? 0) + times);
  }
}

/** `run` is the scenarios of one world, in order, and `rerun` runs some of them in a fresh one. */
export async function dropLeftovers(
  run: ScenarioObservation[],
  config: Config,
  rerun: (tasks: ScenarioTask[], leftovers: LeftoverWatch) => Promise<unknown>,
): Promise<void> {
  const judged = run.flatMap(({ steps }) => steps).map((result) => [result, suspectsIn(result, config)] as const);
  const accused = new Map(judged.filter(([, suspects]) => suspects.length > 0));
  const last = run.findLastIndex(({ steps }) => steps.some((result) => accused.has(result)));
  const tasks = run.slice(0, last + 1).map(({ task }) => task);
  if (tasks.length > 0) await rerun(tasks, new LeftoverWatch(accused));
}
