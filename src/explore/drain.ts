/** Which requests are under way when SIGTERM comes, and what they may not lose. */
import { passes } from "../criteria/answers.js";
import type { Effect } from "../model/effect.js";
import type { CleanRun, Reading, SeenCall } from "../model/explore.js";
import { unique } from "../util/group.js";
import { countIn, slotOf } from "./usual-effects.js";

function ownCalls({ calls }: CleanRun): SeenCall[] {
  return calls.filter(({ isBackground }) => !isBackground);
}

/** The first, so that all the others come after the signal. */
export function callToHold(clean: CleanRun, canHold: (dependency: string) => boolean): SeenCall | undefined {
  const calls = passes(clean.exchange.answer) ? ownCalls(clean) : [];
  return calls.find(({ isAwaited, dependency }) => isAwaited && canHold(dependency));
}

/** The first call of each worker that has a job from the request. */
export function jobCallsToHold({ calls }: CleanRun, canHold: (dependency: string) => boolean): SeenCall[] {
  const own = calls.filter(({ worker, dependency }) => worker && canHold(dependency));
  return own.filter((call) => own.find(({ worker }) => worker === call.worker) === call);
}

/** What a hasty shutdown may have closed by the time that the request needs it: a client, a pool, or the process. */
function needsOf(clean: CleanRun, held: SeenCall): string[] {
  const calls = held.worker ? clean.calls.filter(({ worker }) => worker === held.worker) : ownCalls(clean);
  const later = calls.slice(calls.indexOf(held) + 1);
  const takesConnection = ({ isInTransaction, call }: SeenCall): boolean => !isInTransaction || call === "BEGIN";
  const clients = later.filter(takesConnection).map(({ dependency }) => dependency);
  const needs = [
    "to go on",
    ...clients,
    ...(later.some(({ isAwaited }) => !isAwaited) ? ["time after the reply"] : []),
  ];
  return unique(needs).map((need) => `${held.worker ?? ""} ${need}`);
}

/** A shutdown is the same for every route, so these are the fewest requests that need all that any of them does. */
export function chooseToDrain<Candidate extends { clean: CleanRun; held: SeenCall }>(all: Candidate[]): Candidate[] {
  const ranked = all
    .map((one) => ({ one, needs: needsOf(one.clean, one.held) }))
    .sort((a, b) => b.needs.length - a.needs.length || b.one.clean.effects.length - a.one.clean.effects.length);
  const met = new Set<string>();
  return ranked.flatMap(({ one, needs }) => {
    const { size } = met;
    for (const need of needs) met.add(need);
    return met.size > size ? one : [];
  });
}

/** The clean run's effects in the steady slots of which the reading has fewer. */
export function lacking(reading: Reading, clean: Reading, unsteady: ReadonlySet<string>): Effect[] {
  const isShort = (slot: string): boolean => !unsteady.has(slot) && countIn(reading, slot) < countIn(clean, slot);
  return clean.effects.filter((effect) => isShort(slotOf(effect)));
}
