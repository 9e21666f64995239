import { changesElsewhere, hasEffects } from "../../criteria/effects.js";
import { type Mark, UnreadableState } from "../../dependencies/state.js";
import type { Config, DependencyConfig } from "../../model/config.js";
import type { BlindSpot, RowEffect } from "../../model/effect.js";
import type { World } from "../../world/world.js";

/** How far one store has been read. */
interface Progress {
  from: Mark;
  until: Mark;
  rows: RowEffect[];
}

/** Why a store has no `state`. */
export function whyStateless({ type, start }: DependencyConfig): string {
  if (!hasEffects({ type })) return `those of the type ${type} are not read`;
  return start === undefined
    ? "it is a server that firedrill did not start"
    : "its uptime does not show that `start` started it, so others may be using it";
}

/** The dependencies whose effects cannot be read however the run goes. */
export function blindSpotsOf(world: World, { dependencies }: Config): BlindSpot[] {
  return dependencies
    .filter((dependency) => !changesElsewhere(dependency) && !world.instance(dependency.name).state)
    .map((dependency) => ({ dependency: dependency.name, reason: whyStateless(dependency), isPermanent: true }));
}

/** The rows that change in a world's stores, from one moment on. A store that fails once is not read again. */
export class RowReader {
  /** What was not read, or not all of. */
  readonly failures: BlindSpot[] = [];
  readonly #progress = new Map<string, Progress>();

  private constructor(private readonly world: World) {}

  /** Begins where `previous` has just stopped, so that nothing falls between the two. */
  static async open(world: World, stores: string[], previous?: RowReader): Promise<RowReader> {
    const reader = new RowReader(world);
    const earlier = previous ? previous.#progress : undefined;
    await reader.#each(stores, async (name) => {
      const from = earlier?.get(name)?.until ?? (await world.instance(name).state?.mark());
      if (from) reader.#progress.set(name, { from, until: from, rows: [] });
    });
    return reader;
  }

  get stores(): string[] {
    return [...this.#progress.keys()];
  }

  get rows(): RowEffect[] {
    return [...this.#progress.values()].flatMap(({ rows }) => rows);
  }

  /** Brings `rows` up to date. It is quick if nothing has changed since the last time. */
  read(): Promise<void> {
    return this.#each(this.stores, async (name) => {
      const { state } = this.world.instance(name);
      const known = this.#progress.get(name);
      if (!state || !known) return;
      const news = await state.changesSince(known.until);
      if (news.unseen && !this.failures.some(({ dependency }) => dependency === name)) {
        this.failures.push({ dependency: name, reason: news.unseen, isPermanent: true });
      }
      // A row may have changed on both sides of the last reading.
      const whole = news.rows.length > 0 && known.rows.length > 0 ? await state.changesSince(known.from) : undefined;
      this.#progress.set(name, {
        ...known,
        until: (whole ?? news).until,
        rows: whole?.rows ?? [...known.rows, ...news.rows],
      });
    });
  }

  async #each(stores: string[], work: (name: string) => Promise<void>): Promise<void> {
    const guarded = (dependency: string): Promise<void> =>
      work(dependency).catch((error: unknown) => {
        if (!(error instanceof UnreadableState)) throw error;
        this.#progress.delete(dependency);
        this.failures.push({ dependency, reason: error.message, isPermanent: error.isPermanent });
      });
    await Promise.all(stores.map(guarded));
  }
}
