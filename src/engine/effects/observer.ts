import { setTimeout as sleep } from "node:timers/promises";
import { workerBehind } from "../../core/workers.js";
import { asksForEffects } from "../../criteria/effects.js";
import type { Call } from "../../model/call.js";
import type { RequestStep } from "../../model/drill.js";
import type { WorldContext } from "../../world/context.js";
import type { World } from "../../world/world.js";
import type { JobWatch } from "../jobs/job-watch.js";
import { habitOf } from "./call-recorder.js";
import type { Watching } from "./pace.js";
import { requireProof } from "./proof.js";
import { StepWatch } from "./step-watch.js";
import { EffectWindow } from "./window.js";

/** How long a write is watched before something other than a watched request is done. A drill's timing may matter. */
const PAUSE_MS = 50;

/** What a run wants of a step's effects, beyond what the step itself asks for. */
export type Purpose = "record" | "replay" | "none";

/** Gives each request of a world the effects from when it is sent until the next one is. */
export class EffectObserver {
  #current: StepWatch | undefined;
  /** Once something has been waited for in vain, the file is going to be run again anyway. */
  #hasGivenUp = false;

  constructor(
    private readonly world: World,
    private readonly shared: WorldContext,
    private readonly watching: Watching,
    private readonly jobs: JobWatch | undefined,
  ) {}

  /** Is called right before the request is sent. */
  async watch(step: RequestStep, purpose: Purpose): Promise<StepWatch> {
    const { world, watching } = this;
    const { project, signal, redactor } = this.shared;
    const { config } = project;
    const isReplay = purpose === "replay" && !!step.recorded?.effects;
    const compared =
      isReplay || purpose === "record" ? config.dependencies.filter(({ ignoreEffects }) => ignoreEffects !== true) : [];
    const wanted = asksForEffects(step) ? config.dependencies : compared;

    this.#hasGivenUp ||= !watching.isRerun && !!this.#current?.isLacking;
    const previous = await (wanted.length > 0 ? this.#close() : this.pause());
    const isHabit = (call: Call): boolean =>
      watching.pace.quietMs === 0 ||
      habitOf(call) in watching.habits.calls ||
      (!!workerBehind(call.process) && !this.jobs?.isWork(call));
    const window = await EffectWindow.open(world, config, { wanted, isHabit, previous });
    const isHopeless = this.#hasGivenUp && !asksForEffects(step);
    const patienceMs = isHopeless ? PAUSE_MS : Math.max(config.service.detectWithin, step.expect?.eventually ?? 0);
    const faulted = Object.keys(world.faults);
    this.#current = new StepWatch(step, window, isReplay, {
      ...watching,
      config,
      signal,
      redactor,
      faulted,
      patienceMs,
    });
    return this.#current;
  }

  /** Is called before anything else is done to the service, so that no request gets the blame for that. */
  async pause(): Promise<undefined> {
    if (this.#current?.isWrite) await this.#linger(PAUSE_MS);
    await this.#close();
    return undefined;
  }

  /** Is called after the last step. `onIdle` is told if there is nothing left to do but wait. */
  async finish(onIdle: () => void): Promise<void> {
    await this.#linger(this.watching.pace.lingerMs, onIdle);
    await this.#close();
  }

  async #linger(ms: number, onIdle = (): void => {}): Promise<void> {
    const left = this.#current?.effects.read.length ? ms - this.#current.ageMs : 0;
    if (left <= 0) return;
    onIdle();
    await sleep(left, undefined, { signal: this.shared.signal });
  }

  async #close(): Promise<EffectWindow | undefined> {
    const watch = this.#current;
    if (!watch) return undefined;
    this.#current = undefined;
    await watch.close();
    this.shared.signal.throwIfAborted();
    await requireProof(watch.step, watch.effects, this.world, this.shared.project.config);
    return watch.window;
  }
}
