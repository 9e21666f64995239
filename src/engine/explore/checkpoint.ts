import { type Mark, type State, UnreadableState } from "../../dependencies/state.js";
import type { RowEffect } from "../../model/effect.js";
import type { World } from "../../world/world.js";

/** What a world's stores hold at one moment, as far as they can be read. */
export class Checkpoint {
  /** By dependency: why it is not read, or not all of. */
  readonly blind = new Map<string, string>();
  readonly #stores = new Map<string, { state: State; mark: Mark }>();
  readonly #stubs: (() => void)[] = [];

  static async take(world: World): Promise<Checkpoint> {
    const checkpoint = new Checkpoint();
    for (const [name, { state, stub }] of world.instances) {
      if (stub) checkpoint.#stubs.push(stub.save());
      try {
        if (state) checkpoint.#stores.set(name, { state, mark: await state.mark() });
      } catch (error) {
        if (!(error instanceof UnreadableState && error.isPermanent)) throw error;
        checkpoint.blind.set(name, error.message);
      }
    }
    return checkpoint;
  }

  /** Whether all that is written there is seen, and undone by `restore`. */
  covers(dependency: string): boolean {
    return this.#stores.has(dependency) && !this.blind.has(dependency);
  }

  async changes(): Promise<RowEffect[]> {
    const readings = [...this.#stores].map(async ([name, { state, mark }]) => {
      const { rows, unseen } = await state.changesSince(mark);
      if (unseen) this.blind.set(name, unseen);
      return rows;
    });
    return (await Promise.all(readings)).flat();
  }

  /** Tells whether it worked. */
  async restore(): Promise<boolean> {
    for (const forget of this.#stubs) forget();
    try {
      for (const store of this.#stores.values()) store.mark = await store.state.restore(store.mark);
      return true;
    } catch (error) {
      if (error instanceof UnreadableState) return false;
      throw error;
    }
  }

  /** The returned function makes the next ids those that would come now, which a drill may count on. */
  async saveCounters(): Promise<() => Promise<unknown>> {
    const rewinds = await Promise.all([...this.#stores.values()].map(({ state }) => state.saveCounters()));
    return () => Promise.all(rewinds.map((rewind) => rewind()));
  }
}
