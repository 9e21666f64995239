import { namesLibraryTable } from "../../core/workers.js";
import { changesElsewhere } from "../../criteria/effects.js";
import type { Call } from "../../model/call.js";
import type { Config, DependencyConfig } from "../../model/config.js";
import type { RowEffect, StepEffects } from "../../model/effect.js";
import type { World } from "../../world/world.js";
import { callEffects } from "./call-effects.js";
import { CallRecorder } from "./call-recorder.js";
import { blindSpotsOf, RowReader } from "./row-reader.js";

export interface Opening {
  /** The dependencies whose effects are wanted. With none, only the calls are listed, and no store is touched. */
  wanted: DependencyConfig[];
  isHabit(call: Call): boolean;
  /** One that has just been read for the last time. */
  previous?: EffectWindow;
}

/** All that happens to a world's dependencies between two moments. */
export class EffectWindow {
  private constructor(
    private readonly world: World,
    private readonly config: Config,
    private readonly wanted: DependencyConfig[],
    readonly calls: CallRecorder,
    private readonly rows: RowReader,
  ) {}

  static async open(world: World, config: Config, { wanted, isHabit, previous }: Opening): Promise<EffectWindow> {
    const stores = wanted.map(({ name }) => name);
    const rows = await RowReader.open(world, stores, previous?.rows);
    return new EffectWindow(world, config, wanted, new CallRecorder(world, config, stores, isHabit), rows);
  }

  /** All since it was opened. */
  async read(): Promise<Omit<StepEffects, "wasLate" | "trailMs">> {
    const { world, config, wanted, calls, rows } = this;
    await rows.read();
    const called = blindSpotsOf(world, config).filter(({ dependency }) => calls.called.has(dependency));
    // An upgraded HTTP connection is no call at all, but whatever goes to a mail server unread may be mail.
    const hidden = wanted.flatMap(({ name, type }) => {
      const reason = type === "smtp" && calls.unread.get(name);
      return reason ? { dependency: name, reason, isPermanent: true } : [];
    });
    // With no worker to do it, a job's row is all that shows of it.
    const marked = (row: RowEffect): RowEffect =>
      config.service.workers.length > 0 && namesLibraryTable(row.table.name) ? { ...row, isBookkeeping: true } : row;
    return {
      all: [...rows.rows.map(marked), ...(await callEffects(calls.outgoing))],
      read: [...rows.stores, ...wanted.filter(changesElsewhere).map(({ name }) => name)],
      unread: [...called, ...hidden, ...rows.failures],
      calls: calls.lines,
      now: Date.now(),
    };
  }

  close(): void {
    this.calls.stop();
  }
}
