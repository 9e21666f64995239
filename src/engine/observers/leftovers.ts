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

/** The scans that would fail the step, and that its recording does not show to be its own. */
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
  readonly #earlier = new Set<string>();
  /** Shapes that a request has sent after a pause. No other step waits for these. */
  readonly #proven = new Set<string>();
  #listener: ShapeListener | undefined;

  constructor(private readonly accused: StepResult[]) {}

  async around(session: Session, step: RequestStep, send: () => Promise<StepResult>): Promise<StepResult> {
    const { config, signal } = session;
    this.#listener ??= new ShapeListener(session);
    const first = this.accused.find((result) => result.step === step);
    const suspects = first ? suspectsIn(first, config).filter((query) => !this.#proven.has(shapeKey(query))) : [];
    if (!first || suspects.length === 0) return send();

    await sleep(config.service.detectWithin, undefined, { signal });
    for (const shape of await this.#listener.next()) this.#earlier.add(shape);
    const again = await send();
    for (const shape of await this.#listener.next()) this.#proven.add(shape);

    const isLeftover = (query: Query): boolean =>
      suspects.includes(query) && this.#earlier.has(shapeKey(query)) && !this.#proven.has(shapeKey(query));
    if (again.exchange.answer.status === first.exchange.answer.status)
      first.queries = first.queries.filter((query) => !isLeftover(query));
    return again;
  }
}

/** `run` is the scenarios of one world, in order, and `rerun` runs some of them in a fresh one. */
export async function dropLeftovers(
  run: ScenarioObservation[],
  config: Config,
  rerun: (tasks: ScenarioTask[], leftovers: LeftoverWatch) => Promise<unknown>,
): Promise<void> {
  const accused = run.flatMap(({ steps }) => steps).filter((result) => suspectsIn(result, config).length > 0);
  const last = run.findLastIndex(({ steps }) => steps.some((result) => accused.includes(result)));
  const tasks = run.slice(0, last + 1).map(({ task }) => task);
  if (tasks.length > 0) await rerun(tasks, new LeftoverWatch(accused));
}
