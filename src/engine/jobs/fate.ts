/** What became of a worker, by the signs that it gave before a fault and after. */
import type { WorkerFate } from "../../model/history.js";
import { unique } from "../../util/group.js";
import { type Sign, type Signs, STEADY_ROUNDS } from "./signs.js";

function isAmong(signs: Sign[], { deed, dependency, name }: Sign): boolean {
  return signs.some((one) => one.deed === deed && one.dependency === dependency && one.name === name);
}

/** `usual` holds each worker's repeated signs before the fault. */
export function fateOf(name: string, usual: ReadonlyMap<string, Sign[]>, after: Signs): WorkerFate {
  const own = usual.get(name) ?? [];
  if (own.length === 0) return { name, fate: "unseen" };
  const again = after.repeatedBy(name);
  const takes = own.filter(({ deed }) => deed === "take");
  const byWorker = [...usual.keys()].map((worker) => after.repeatedBy(worker));

  const untaken = takes.filter((take) => !isAmong(again, take));
  // Of two that poll one queue, the quicker may get every job.
  const dead = untaken.filter((take) => !after.polls(name, take.name) || !byWorker.some((one) => isAmong(one, take)));
  if (dead.length > 0)
    return { name, fate: "stuck", ...(dead.length < takes.length && { queues: dead.map((take) => take.name) }) };
  if (untaken.length > 0) return { name, fate: "unseen" };

  const calls = own.filter(({ deed }) => deed === "work");
  const reached = calls.filter((call) => isAmong(again, call)).map(({ dependency }) => dependency);
  const without = unique(calls.map(({ dependency }) => dependency)).filter((one) => !reached.includes(one));
  if (without.length > 0) return { name, fate: "stuck", without };

  // One that shares its queue may get every job of some kind. Where no queue is in sight, any other may share it.
  const shared = byWorker.filter((one) => takes.length === 0 || takes.some((take) => isAmong(one, take))).flat();
  const lacking = calls.filter((call) => call.rounds.size >= STEADY_ROUNDS && !isAmong(shared, call));
  if (lacking.length === 0) return { name, fate: "resumed" };
  return { name, fate: "stuck", calls: lacking.map((call) => `${call.name} to ${call.dependency}`) };
}
