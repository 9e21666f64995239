/** Where the requests of a pair are held. */
import { passes } from "../../criteria/answers.js";
import { isOnlyTouched } from "../../effects/columns.js";
import type { Effect } from "../../model/effect.js";
import type { Reading, SeenCall } from "../../model/explore.js";
import type { Hold, SerialRun, Side } from "../../model/race.js";
import { groupBy, unique } from "../../util/group.js";
import { bareName, isRow } from "../excuses.js";
import { touches } from "../names-used.js";
import { isSelfPair, type Oracle, otherThan, SIDES } from "./oracle.js";

/** Of a statement that is sent more often than this, as in a loop, the last is a place to hold besides. */
const ALIKE_CALLS = 3;

/** To hold a request right after one of these is to hold it before. */
const DOES_NOTHING = /^(BEGIN|SET|SAVEPOINT)(; (BEGIN|SET))*$/;

export function tablesWritten({ effects }: Reading, calls: SeenCall[]): string[] {
  return unique([...effects.filter(isRow).map(bareName), ...calls.flatMap(({ tables }) => tables)]);
}

/** Its effects, but for rows in which only a time went on, as that of a session does in every request. */
export function realEffects({ effects, now }: Reading): Effect[] {
  return effects.filter((effect) => !isOnlyTouched(effect, now));
}

/** Whether the request reads a table, and only later writes it. What it checks there may stop being true in between. */
export function checksFirst(calls: SeenCall[]): boolean {
  return calls.some(({ tables }, index) =>
    calls.slice(0, index).some((call) => !call.isWrite && touches(call, tables)),
  );
}

/** Of the calls of `side`, those from after its first dealing with the other's tables until the end of its last. */
function contested({ calls }: SerialRun, side: Side, runs: SerialRun[]): SeenCall[] {
  const own = calls[side];
  const others = runs.flatMap((run) => run.calls[otherThan(side)]);
  const written = others.flatMap(({ tables }) => tables);
  const isShared = (call: SeenCall): boolean =>
    touches(call, written) || others.some((other) => touches(other, call.tables));
  const first = own.findIndex(isShared);
  const last = own.findLastIndex((call) => isShared(call) || call.isWrite);
  return first < 0 ? [] : own.slice(first + 1, last + 1);
}

/**
 * Two users who share no row still share the process, where a variable may hold whoever came last. It is set by the time
 * of the call before the first write, and read for that write.
 */
function holdsBetweenUsers({ runs }: Oracle): (Hold & SeenCall)[] {
  const calls = runs[0]?.calls[0].filter(({ isAwaited }) => isAwaited) ?? [];
  const call = calls[calls.findIndex(({ isWrite }) => isWrite) - 1];
  return call ? [{ ...call, side: 0 }] : [];
}

export function planHolds(oracle: Oracle): (Hold & SeenCall)[] {
  const { pair, runs } = oracle;
  if (pair.twin && !oracle.meetOnARow)
    return pair.twin === "stranger" && oracle.bothWork ? holdsBetweenUsers(oracle) : [];
  const doesSomething = (side: Side): boolean =>
    runs.some(({ calls, outcomes: [, , both] }) => {
      const exchange = both.exchanges[side];
      return exchange && passes(exchange.answer) && calls[side].some(({ isWrite }) => isWrite);
    });
  if (!isSelfPair(pair) && !(doesSomething(0) && doesSomething(1))) return [];
  // Of two that are alike, either stands for both. Only the edit with fewer fields has some to save back.
  const sides: readonly Side[] = pair.twin === "fewer" ? [1] : isSelfPair(pair) || pair.twin ? [0] : SIDES;
  return sides.flatMap((side) => {
    const run = runs.find(({ first }) => first === side);
    if (!run) return [];
    const calls = run.calls[side];
    const alike = groupBy(calls, ({ gist }) => gist);
    const isTelling = (call: SeenCall): boolean => {
      const same: SeenCall[] = alike.get(call.gist) ?? [];
      const follows = calls[calls.indexOf(call) - 1]?.call ?? "";
      return (
        !call.isBackground && !DOES_NOTHING.test(follows) && (same.indexOf(call) < ALIKE_CALLS || call === same.at(-1))
      );
    };
    const span = isSelfPair(pair) ? calls : contested(run, side, runs);
    return span.filter(isTelling).map((call) => ({ ...call, side }));
  });
}
