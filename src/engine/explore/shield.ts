import { changesElsewhere, isForeign } from "../../criteria/effects.js";
import type { Trap } from "../../dependencies/calls/calls.js";
import type { Call } from "../../model/call.js";
import type { DependencyConfig } from "../../model/config.js";
import { isEffect } from "../effects/call-effects.js";
import { habitOf } from "../effects/call-recorder.js";
import type { Session } from "../session.js";

/** Whether the call must not be made over and over: a statement that looks like a read may write, and a remote host is not ours to load. */
export function mayHarm(dependency: DependencyConfig, { asked }: Call): boolean {
  return isForeign(dependency) && (!changesElsewhere(dependency) || !!dependency.remote || isEffect(asked));
}

/** A request whose call has failed may do what it never does otherwise. This cuts off such calls to servers that are not ours. */
export class Shield {
  /** The first dependency that it kept a call from. */
  shielded: string | undefined;
  readonly #traps = new Map<string, Trap>();

  constructor(private readonly session: Session) {
    for (const dependency of session.config.dependencies.filter(isForeign)) this.#arm(dependency);
  }

  lower(): void {
    for (const trap of this.#traps.values()) trap.release();
  }

  #arm(dependency: DependencyConfig): void {
    const { calls } = this.session.world.instance(dependency.name);
    if (!calls.offers.includes("cut")) return;
    const trap = calls.fail("cut", (call) => {
      if (!mayHarm(dependency, call) || Object.hasOwn(this.session.watching.habits.calls, habitOf(call))) return false;
      this.shielded ??= dependency.name;
      this.#arm(dependency);
      return true;
    });
    this.#traps.set(dependency.name, trap);
  }
}
