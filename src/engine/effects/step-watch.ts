import { setTimeout as sleep } from "node:timers/promises";
import type { Redactor } from "../../core/redactor.js";
import { isRepeatable } from "../../criteria/answers.js";
import { effectCaptures, holdsKeys, pollGap } from "../../criteria/effects.js";
import { capturable } from "../../effects/capture.js";
import { judgeEffects } from "../../effects/judge.js";
import { underPinnedTables, withSecretsAsIds } from "../../effects/key-tables.js";
import { isBackground, isBookkeeping, signatureOf } from "../../effects/places.js";
import { wholeEffects } from "../../effects/show.js";
import type { Config } from "../../model/config.js";
import type { RequestStep } from "../../model/drill.js";
import type { Effect, EffectVerdict, JudgedEffects } from "../../model/effect.js";
import type { Attempt } from "../../model/history.js";
import type { Json } from "../../util/json.js";
import { scopeOf } from "../../world/names.js";
import type { Watching } from "./pace.js";
import type { EffectWindow } from "./window.js";

/** A read that has changed nothing is waited for this much less than a write. */
const READ_SHARE = 0.4;

type Names = Pick<Attempt, "step" | "values" | "env">;

/** How the effects stand to what the step pins, with `background` set aside. */
export function verdictOn(
  { step, values, env }: Names,
  effects: JudgedEffects,
  { dependencies }: Config,
  background: string[],
): EffectVerdict {
  const pins = { expect: step.expect, recorded: effects.isReplay ? step.recorded : undefined };
  return judgeEffects(pins, effects, {
    scope: scopeOf(values, env, step.at),
    now: effects.now,
    dependencies,
    background,
  });
}

export interface Surroundings extends Watching {
  config: Config;
  signal: AbortSignal;
  redactor: Redactor;
  /** The dependencies under a fault, whose calls may never end. */
  faulted: string[];
  /** How long what the step pins is waited for. */
  patienceMs: number;
}

/** One request's effects, from when it is sent until the next thing is done to the service. */
export class StepWatch {
  /** Is brought up to date until `close`, and so after the step's result has been handed over. */
  readonly effects: JudgedEffects;
  #names: Names | undefined;
  #settledAt = performance.now();

  constructor(
    readonly step: RequestStep,
    readonly window: EffectWindow,
    isReplay: boolean,
    private readonly around: Surroundings,
  ) {
    const verdict = { differences: [], additions: [], background: [], unrepeated: [] };
    this.effects = {
      all: [],
      read: [],
      unread: [],
      calls: [],
      now: Date.now(),
      wasLate: false,
      trailMs: 0,
      isReplay,
      ...verdict,
    };
  }

  /** Whether something that the step pins is missing, or not as pinned. */
  get isLacking(): boolean {
    return this.effects.differences.some(({ wanted }) => wanted !== undefined);
  }

  get isWrite(): boolean {
    return !isRepeatable(this.step) || !this.effects.all.every(isBookkeeping);
  }

  /** For how long it has been over. */
  get ageMs(): number {
    return performance.now() - this.#settledAt;
  }

  /** Waits for the step's `effect:` captures. One that finds nothing is left out. */
  async capture(): Promise<Record<string, Json>> {
    const queries = effectCaptures(this.step);
    const find = (): [string, Json][] => {
      const whole = wholeEffects([...this.#own(), ...this.effects.all.filter(isBookkeeping)]);
      return queries.flatMap(([name, query]) =>
        capturable(whole, query)
          .slice(0, 1)
          .map((value): [string, Json] => [name, value]),
      );
    };
    if (queries.length > 0) await this.#readUntil(() => find().length === queries.length);
    return Object.fromEntries(find());
  }

  /** Waits for the work that follows the reply, as far as the pace allows and the step's pins call for. Its jobs were over at `jobsOverAt`. */
  async settle(attempt: Attempt, jobsOverAt = 0): Promise<void> {
    const { pace, habits, faulted } = this.around;
    const { calls } = this.window;
    const answeredAt = Math.max(jobsOverAt, attempt.exchange.endedAt);
    this.#names = { ...attempt, step: this.step };
    await this.#until(() => calls.outgoing.every(({ outcome, dependency }) => outcome || faulted.includes(dependency)));
    if (pace.quietMs > 0) {
      await this.#read();
      await this.#quiet(isRepeatable(this.step) && this.#own().length === 0 ? READ_SHARE * pace.quietMs : pace.quietMs);
      await this.#read();
      const gap = pollGap(
        habits,
        this.#own().flatMap((effect) => (effect.kind === "call" ? [] : effect.table.name)),
      );
      if (gap > 0) await this.#quiet(gap + pace.quietMs);
      else this.effects.trailMs = Math.max(0, performance.now() - calls.quietMs - answeredAt);
    }
    await this.#readUntil(() => !this.isLacking || attempt.differences.length > 0);
    this.#settledAt = performance.now();
  }

  /** Takes in whatever has come since `settle`. */
  async close(): Promise<void> {
    const signatures = (): string => String(this.#own().map((effect) => signatureOf(effect, this.effects.now)));
    const settled = signatures();
    try {
      await this.#read();
    } finally {
      this.window.close();
    }
    this.effects.wasLate = signatures() !== settled;
  }

  #own(): Effect[] {
    const { effects: background } = this.around.habits;
    return this.effects.all.filter(
      (effect) => !isBookkeeping(effect) && !isBackground(effect, background, this.effects.now),
    );
  }

  async #read(): Promise<void> {
    const { config, habits, redactor } = this.around;
    Object.assign(this.effects, await this.window.read());
    for (const { name } of config.dependencies.filter(holdsKeys))
      this.effects.all = underPinnedTables(withSecretsAsIds(this.effects.all, name, redactor), name, this.step);
    if (this.#names) Object.assign(this.effects, verdictOn(this.#names, this.effects, config, habits.effects));
  }

  #readUntil(isDone: () => boolean): Promise<void> {
    return this.#until(async () => {
      await this.#read();
      return isDone() || this.effects.read.length === 0;
    });
  }

  /** A call that blocks, as a queue's does, would keep this from ever ending, so it has a limit too. */
  async #quiet(ms: number): Promise<void> {
    await sleep(ms, undefined, { signal: this.around.signal });
    if (this.around.faulted.length === 0)
      await this.#until(() => this.window.calls.quietMs >= Math.min(ms, this.around.pace.quietMs));
  }

  async #until(isDone: () => boolean | Promise<boolean>): Promise<void> {
    const { patienceMs, signal } = this.around;
    const started = performance.now();
    for (;;) {
      const elapsed = performance.now() - started;
      if ((await isDone()) || elapsed >= patienceMs) return;
      await sleep(Math.min(100, 2 + elapsed / 4), undefined, { signal });
    }
  }
}
