/** Traps for the calls of the send that a watch follows, which let the service's other calls by. */

import { isSameCall } from "../../criteria/call-faults.js";
import { isForeign } from "../../criteria/effects.js";
import type { Trap } from "../../dependencies/calls/calls.js";
import type { Call, Intervention } from "../../model/call.js";
import type { CallFault } from "../../model/explore.js";
import type { CallWatch } from "./call-watch.js";
import type { Entry } from "./seen-calls.js";

const ENDS_TRANSACTION = /^(COMMIT|END|ROLLBACK)$/;

function releaseAll(traps: Trap[]): void {
  for (const trap of traps) trap.release();
}

/** Fails the named call, or holds it. */
export function trapCall(watch: CallWatch, fault: Omit<CallFault, "way"> & { way: Intervention }): Trap {
  const { world } = watch.session;
  const { calls } = world.instance(fault.dependency);
  const isNamedSo = ({ raw, named, worker }: Entry): boolean =>
    isSameCall(fault, { ...fault, ...named, worker, dependency: raw.dependency });
  const isMeant = (entry: Entry): boolean => {
    const mayBecomeOwn = !entry.worker && !!entry.raw.transaction && !ENDS_TRANSACTION.test(entry.named.call);
    const mayBeOwn = watch.isOwn(entry) || mayBecomeOwn;
    if (!isNamedSo(entry) || !mayBeOwn) return false;
    return traps.length > 1 || watch.own.filter((one) => one !== entry && isNamedSo(one)).length + 1 === fault.nth;
  };
  const choose = (raw: Call): boolean => {
    const isChosen = !!world.processNamed(raw.process) && isMeant(watch.enter(raw));
    if (isChosen && fault.retries) traps.push(arm());
    return isChosen;
  };
  const arm = (): Trap => (fault.way === "hold" ? calls.hold(choose) : calls.fail(fault.way, choose));
  const traps: [Trap, ...Trap[]] = [arm()];
  return { caught: traps[0].caught, release: () => releaseAll(traps) };
}

/** Holds each call that may change something, until they are released. */
export function holdWrites(watch: CallWatch): { held: Call[]; release(): void } {
  const { world, config } = watch.session;
  const traps: Trap[] = [];
  const held: Call[] = [];
  const arm = (name: string): void => {
    const { calls, processName } = world.instance(name);
    const choose = (raw: Call): boolean => {
      const entry = raw.process === processName ? watch.enter(raw) : undefined;
      if (!entry?.named.isWrite || !watch.isOwn(entry)) return false;
      held.push(raw);
      arm(name);
      return true;
    };
    if (calls.offers.includes("hold")) traps.push(calls.hold(choose));
  };
  for (const { name } of config.dependencies.filter((dependency) => !isForeign(dependency))) arm(name);
  return { held, release: () => releaseAll(traps) };
}
