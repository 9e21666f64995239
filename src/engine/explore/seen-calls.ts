/** The calls of one send as the history keeps them: named, numbered, and timed from the reply. */

import { familyOf } from "../../criteria/call-faults.js";
import { pollGap } from "../../criteria/effects.js";
import type { NamedCall } from "../../explore/call-name.js";
import type { Call } from "../../model/call.js";
import type { SeenCall } from "../../model/explore.js";

/** A call that came during a send, whoever's it is. */
export interface Entry {
  raw: Call;
  named: NamedCall;
  gist: string;
  isHabit: boolean;
  /** The name of the worker that made it. */
  worker?: string;
  time: number;
  endedAt?: number;
}

export const transactionOf = ({ dependency, transaction }: Call): string => `${dependency} ${transaction}`;

/**
 * Tells the calls of a poller within the service: those in the transaction of a poll that names a table which the request
 * has written, or after both that poll and the reply.
 */
function pollerTest(all: Entry[], own: Entry[], repliedAt: number): (entry: Entry) => boolean {
  const writing = own.filter(({ named }) => named.tables.length > 0);
  const polls = all.filter(({ raw, isHabit, gist, worker, time }) => {
    const writes = isHabit && !worker ? writing.filter((entry) => entry.time < time) : [];
    const isWithin = writes.some((write) => raw.transaction && transactionOf(write.raw) === transactionOf(raw));
    const tables = writes.flatMap(({ named }) => named.tables);
    return !isWithin && pollGap({ calls: { [gist]: 1 } }, tables) > 0;
  });
  const transactionsOf = (entries: Entry[]): string[] =>
    entries.flatMap(({ raw }) => (raw.transaction ? transactionOf(raw) : []));
  const [polling, begun] = [transactionsOf(polls), transactionsOf(own.filter(({ time }) => time < repliedAt))];
  const from = Math.max(repliedAt, polls[0]?.time ?? Infinity);
  return ({ raw, time }) =>
    polling.includes(transactionOf(raw)) || (time >= from && !begun.includes(transactionOf(raw)));
}

/** One for each of the `own` entries, which are among `all`. */
export function seenCalls(all: Entry[], own: Entry[], repliedAt: number): SeenCall[] {
  const counts = new Map<string, number>();
  const isPollers = pollerTest(all, own, repliedAt);
  return own.map((entry) => {
    const { raw, named, gist, worker, time, endedAt = Infinity } = entry;
    const { dependency, intervention, outcome } = raw;
    const key = familyOf({ dependency, call: named.call, worker });
    const nth = (counts.get(key) ?? 0) + 1;
    counts.set(key, nth);
    return {
      ...named,
      dependency,
      nth,
      ...(worker && { worker }),
      gist,
      isInTransaction: raw.transaction !== undefined,
      afterReplyMs: time - repliedAt,
      tookMs: endedAt - time,
      isAwaited: !worker && endedAt < repliedAt,
      isBackground: !!worker || isPollers(entry),
      way: intervention === "hold" ? undefined : intervention,
      outcome,
    };
  });
}
