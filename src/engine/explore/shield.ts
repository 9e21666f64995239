import { isForeign } from "../../criteria/effects.js";
import { isHarmless } from "../../explore/harmless.js";
import type { DependencyConfig } from "../../model/config.js";
import type { Habits } from "../../model/effect.js";
import type { World } from "../../world/world.js";
import { habitOf } from "../effects/call-recorder.js";

/** `crm, which firedrill did not start`. */
export function describeForeign(dependency: string): string {
  return `${dependency}, which firedrill did not start`;
}

/**
 * Exploring starts many worlds and sends each request hundreds of times. So from before the service starts, all that
 * may write to a server that is not ours is cut off, and what cannot be read is not passed on.
 */
export class Shield {
  /** The dependencies that it has kept something from, each with when it last did: anything, and anything but a habit. */
  readonly #stopped = new Map<string, { any: number; unusual: number }>();
  readonly #foreign: DependencyConfig[];

  constructor(
    private readonly world: World,
    dependencies: DependencyConfig[],
    private readonly habits: Habits,
  ) {
    this.#foreign = dependencies.filter((each) => isForeign(each) || world.instance(each.name).wasRunning);
    for (const { name } of this.#foreign) {
      const { calls } = world.instance(name);
      if (calls.offers.includes("cut")) this.#arm(name);
      calls.subscribe(({ kind }) => {
        if (kind === "unread") void this.#silence(name);
        if (kind !== "call" && kind !== "outcome" && name in world.fixedFaults) this.#note(name, false);
      });
    }
  }

  /** Plain TCP cannot be read at all. It is let through until the service is ready, which may take a connection. */
  async closeUnreadable(): Promise<void> {
    const unreadable = this.#foreign.filter(({ name }) => this.world.instance(name).calls.offers.length === 0);
    await Promise.all(unreadable.map(({ name }) => this.#silence(name)));
  }

  /** A dependency that something was kept from since then. */
  stoppedSince(time: number, what: "any" | "unusual"): string | undefined {
    return [...this.#stopped].find(([, last]) => last[what] >= time)?.[0];
  }

  #note(name: string, isHabit: boolean): void {
    const any = performance.now();
    this.#stopped.set(name, { any, unusual: isHabit ? (this.#stopped.get(name)?.unusual ?? -1) : any });
  }

  async #silence(name: string): Promise<void> {
    if (!(name in this.world.fixedFaults)) await this.world.fixFault(name, { kind: "hang" });
  }

  #arm(name: string): void {
    this.world.instance(name).calls.fail("cut", (call) => {
      if (isHarmless(call.asked)) return false;
      this.#note(name, Object.hasOwn(this.habits.calls, habitOf(call)));
      this.#arm(name);
      return true;
    });
  }
}
