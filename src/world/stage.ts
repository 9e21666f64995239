import { setMaxListeners } from "node:events";
import { availableParallelism } from "node:os";
import type { Instance, Provider } from "../dependencies/dependency.js";
import { dependencyType } from "../dependencies/index.js";
import { createLimiter } from "../util/limiter.js";
import type { WorldContext } from "./context.js";
import { Isolation } from "./isolation/isolation.js";
import { Launcher } from "./isolation/launcher.js";
import { closeAll, openAll } from "./open-all.js";
import { provide } from "./provide.js";
import { World } from "./world.js";

export interface Staging {
  /** Gives a world the data that it starts with, in place of `setup`. */
  fill?(world: World): Promise<void>;
  /** Replaces our own environment. */
  inherited?: NodeJS.ProcessEnv;
  /** Is run before any dependency is. */
  prepare?(isolation: Isolation): Promise<void>;
}

/** The dependencies of one run, from which any number of worlds can be made. */
export class Stage {
  /** Starting takes processor time, which the worlds that are already being timed must not be starved of. */
  readonly starting = createLimiter(availableParallelism());
  readonly #settingUp = createLimiter(1);

  private constructor(
    readonly shared: WorldContext,
    private readonly isolation: Isolation,
    private readonly providers: Map<string, Provider>,
    private readonly fill: (world: World) => Promise<void> = (world) => world.commands.setUp(),
  ) {}

  /** Lends `use` the stage. A command that reached a store which the config does not name outranks any other outcome. */
  static async use<T>(given: WorldContext, use: (stage: Stage) => Promise<T>, staging: Staging = {}): Promise<T> {
    const isolation = new Isolation(given.project, given.signal, given.onNote, staging.inherited);
    return Stage.#checkedBy(isolation, async () => {
      await isolation.begin();
      await staging.prepare?.(isolation);
      return Stage.#provided({ ...given, signal: isolation.signal }, isolation, use, staging.fill);
    });
  }

  /** Has the isolation look back on the work, and then closes it. */
  static async #checkedBy<T>(isolation: Isolation, work: () => Promise<T>): Promise<T> {
    setMaxListeners(0, isolation.signal);
    try {
      return await work().finally(() => isolation.check());
    } finally {
      await isolation.close();
    }
  }

  /** Provides and seeds the dependencies. Unless it `isAlone`, the commands of another stage are running. */
  static async #provided<T>(
    shared: WorldContext,
    isolation: Isolation,
    use: (stage: Stage) => Promise<T>,
    fill: Staging["fill"],
    isAlone = true,
  ): Promise<T> {
    const { dependencies, service } = shared.project.config;
    const providers = await openAll(
      dependencies.map((config) => [config.name, () => provide(config, shared, isolation)]),
    );
    const stage = new Stage(shared, isolation, providers, fill);
    try {
      if ((service.setup || !isAlone) && !stage.#setsUpEachWorld) {
        await stage.#seed(new Map());
        if (isAlone) await isolation.check();
      }
      return await use(stage);
    } finally {
      await closeAll(providers);
    }
  }

  /** Lends `use` a second stage for the same code, with dependencies of its own that start as `fill` leaves them. */
  beside<T>(fill: (world: World) => Promise<void>, use: (stage: Stage) => Promise<T>): Promise<T> {
    return Stage.#provided(this.shared, this.isolation, use, fill, false);
  }

  /** Lends `use` this stage with its commands in a copy of the project, so that what they write there is thrown away. */
  async inCopy<T>(use: (stage: Stage) => Promise<T>): Promise<T> {
    if (this.isolation.views?.isLeaky) return use(this);
    const { project, signal, onNote } = this.shared;
    const isolation = new Isolation(project, signal, () => {});
    return Stage.#checkedBy(isolation, async () => {
      const obstacle = await isolation.moveToCopy();
      if (obstacle) onNote({ message: `The migration ran in the work tree, and may have written to it: ${obstacle}.` });
      await isolation.begin();
      return use(new Stage({ ...this.shared, signal: isolation.signal }, isolation, this.providers, this.fill));
    });
  }

  get descriptions(): { name: string; description: string }[] {
    return [...this.providers].map(([name, { description }]) => ({ name, description }));
  }

  /** How many worlds can be open at once. */
  get capacity(): number {
    const { jobs, service } = this.shared.project.config;
    const limits = [...this.providers.values()].map(({ capacity }) => capacity);
    // Only one process can hold a fixed port.
    return Math.min(...[...limits, jobs, service.port && 1].map((limit) => limit ?? Infinity));
  }

  /** Lends `use` a world with fresh data, whose service is not yet started. */
  inWorld<T>(use: (world: World) => Promise<T>): Promise<T> {
    return this.#lend(new Map(), new Launcher(this.isolation), async (world) => {
      if (this.#setsUpEachWorld) await this.#settingUp(() => this.fill(world));
      return use(world);
    });
  }

  /** Lends `use` a world of this stage's code on the dependencies of another's world, and on fresh ones where that has none. */
  overWorld<T>(other: World, use: (world: World) => Promise<T>): Promise<T> {
    const shared = [...other.instances].filter(([name]) => this.providers.has(name));
    return this.#lend(new Map(shared), new Launcher(this.isolation), use);
  }

  /** A store that a command starts cannot be copied, so there `setup` has to fill each one. */
  get #setsUpEachWorld(): boolean {
    return this.shared.project.config.dependencies.some(({ start, type }) => start && dependencyType(type)?.stateful);
  }

  /** Runs `setup` once, while every store that can be copied lends its original. */
  async #seed(lent: Map<string, Instance>): Promise<void> {
    const [name, provider] = [...this.providers].find(([name, { seed }]) => seed && !lent.has(name)) ?? [];
    if (name === undefined) return this.#lend(lent, new Launcher(this.isolation, true), this.fill);
    await provider?.seed?.((instance) => this.#seed(new Map([...lent, [name, instance]])));
  }

  async #lend<T>(lent: Map<string, Instance>, launcher: Launcher, use: (world: World) => Promise<T>): Promise<T> {
    this.shared.signal.throwIfAborted();
    const others = [...this.providers].filter(([name]) => !lent.has(name));
    const opened = await openAll(others.map(([name, provider]) => [name, () => provider.open()]));
    const world = new World(this.shared, new Map([...lent, ...opened]), launcher);
    try {
      return await use(world);
    } finally {
      await world.close();
      await closeAll(opened);
    }
  }
}
