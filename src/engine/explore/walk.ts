import { setTimeout as sleep } from "node:timers/promises";
import { passes } from "../../criteria/answers.js";
import { effectCaptures } from "../../criteria/effects.js";
import type { RequestStep } from "../../model/drill.js";
import type { CallFault } from "../../model/explore.js";
import type { Attempt, StepFailure } from "../../model/history.js";
import type { Path } from "../../model/task.js";
import { stepType } from "../../steps/index.js";
import { describeAnswer, describeRequest } from "../../util/http.js";
import type { Caller } from "../client/caller.js";
import { controlsOf } from "../controls.js";
import { restartHealthy } from "../lifecycle/boot.js";
import { isFit } from "../wait/baseline.js";
import { sendUntilItHolds } from "../wait/eventually.js";
import { sendFailing } from "./fail-step.js";
import type { ShieldedSession } from "./fresh-world.js";

/** Why the steps after this one cannot be trusted to do what their author saw. The body is `verify`'s business. */
function whyAstray({ step, exchange: { answer }, differences }: Attempt, isDisturbed: boolean): string | undefined {
  const wanted = step.expect?.status ?? step.recorded?.status;
  const isUnasked =
    !isDisturbed && (answer.status === null || (!passes(answer) && !step.expect && answer.status >= 500));
  if (wanted === undefined ? isUnasked : answer.status !== wanted)
    return `${describeRequest(step)} got ${describeAnswer(answer)}${wanted ? `, not ${wanted}` : ""}`;
  const missed = differences.find(({ where }) => where.startsWith("capture "));
  return missed && `${describeRequest(step)} gave nothing for its ${missed.where}`;
}

/** Steps that a survey could not take, up to but without the one at `to`. */
export interface Skip {
  from: number;
  to: number;
  reason: string;
  /** The drill did not take its usual course. */
  isAstray: boolean;
}

/** What a survey has learnt of a path. */
interface Known {
  stops: { position: number; lingerMs: number; pollMs: number }[];
  skips: Skip[];
}

/** Takes a world through the steps of a path, as `verify` would, but with nothing checked beyond staying on course. */
export class Walk {
  /** Of the next step. */
  position = 0;
  caller: Caller;
  /** Why it cannot go on. */
  stuck: string | undefined;
  #pending: CallFault | undefined;
  #wasDisturbed = false;

  constructor(
    readonly session: ShieldedSession,
    readonly path: Path,
    private readonly known: Known = { stops: [], skips: [] },
  ) {
    this.caller = session.caller.fork();
  }

  /** Whether the next request would meet a fault. */
  get isDisturbed(): boolean {
    return this.session.faulted || this.#pending !== undefined;
  }

  /** Goes on until the step at `position` is the next, and what it waits for has come. Tells whether it got there. */
  async to(position: number): Promise<boolean> {
    while (this.position < position && !this.stuck) {
      const from = this.position;
      await this.step();
      if (this.stuck && this.known.skips.some((skip) => skip.from === from)) await this.leaveScenario(from);
    }
    const { step } = this.path.steps[position] ?? {};
    if (!this.stuck && step?.kind === "request" && step.expect?.eventually)
      await this.#attempt(step, step.expect.eventually);
    return !this.stuck;
  }

  /** Takes the next step. A request is sent by `through`, if that is given, and then only once. */
  async step(through?: (send: () => Promise<Attempt>) => Promise<void>): Promise<void> {
    const { session, path, position } = this;
    const [here, next] = [path.steps[position], path.steps[position + 1]];
    if (!here) throw new Error("the path has no more steps");
    const { step } = here;
    const awaitJobs = through ? undefined : await session.jobs?.mark();
    const failure = await stepType(step).run(step, {
      ...controlsOf(session, this.caller, step.at),
      list: "scenario",
      next: next?.step,
      failNext: (fault) => {
        this.#pending = fault;
      },
      send: async (request) => (through ? void (await through(() => this.#attempt(request))) : this.#send(request)),
    });
    this.stuck ??= session.crashed ? "the service exited" : failure?.message.replace(/\.$/, "").replace(/^The/, "the");
    this.#wasDisturbed ||= this.isDisturbed || step.kind === "restart";
    const stop = this.known.stops.find((each) => each.position === position);
    if (stop) await sleep(stop.lingerMs + stop.pollMs, undefined, { signal: session.signal });
    await awaitJobs?.();
    session.journal.take();
    this.position++;
    if (next && next.scenario !== here.scenario && !this.stuck) await this.#nextScenario();
  }

  /** As `verify` does after a step that fails, goes on with the scenario after that of the step at `from`. Gives its position. */
  async leaveScenario(from: number): Promise<number> {
    const { steps } = this.path;
    this.position = steps.findLastIndex(({ scenario }) => scenario === steps[from]?.scenario) + 1;
    [this.stuck, this.#pending] = [undefined, undefined];
    if (this.position < steps.length) await this.#nextScenario();
    return this.position;
  }

  async #nextScenario(): Promise<void> {
    const { session } = this;
    await session.heal();
    if (session.crashed || (this.#wasDisturbed && !(await isFit(session)))) await restartHealthy(session);
    this.#wasDisturbed = false;
    this.caller = session.caller.fork();
  }

  async #send(step: RequestStep): Promise<StepFailure | undefined> {
    const fault = this.#pending;
    if (!fault) return void (await this.#attempt(step, step.expect?.eventually));
    const failure = await sendFailing(this.session, fault, async () => (await this.#attempt(step)).exchange);
    this.#pending = undefined;
    return failure;
  }

  async #attempt(step: RequestStep, allowance?: number): Promise<Attempt> {
    const { session, caller } = this;
    const watch = effectCaptures(step).length > 0 ? await session.effects?.watch(step, "none") : undefined;
    const options = { captureEffects: async () => (await watch?.capture()) ?? {} };
    // A recording may hold ids that exploring has moved on, and must not be waited for.
    const recorded = step.recorded && { status: step.recorded.status };
    const attempt = await sendUntilItHolds(session, allowance, () => caller.attempt({ ...step, recorded }, options));
    await session.effects?.pause();
    this.stuck ??= whyAstray(attempt, this.isDisturbed);
    return attempt;
  }
}
