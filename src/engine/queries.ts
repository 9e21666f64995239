/** Ties the statements that a database saw to the step that caused them. */
import { setTimeout as sleep } from "node:timers/promises";
import type { QueryTap } from "../dependencies/dependency.js";
import type { RecordedQuery, RequestStep } from "../model/drill.js";
import { InconclusiveError } from "../model/errors.js";
import type { Query } from "../model/query.js";
import type { Session } from "./session.js";

/** How long the service is left alone, to see whether it sends a suspect query by itself. */
const QUIET_MS = 1200;

const quietened = new WeakSet<Session>();

function tapsOf({ ownWorld }: Session): [string, QueryTap][] {
  return [...(ownWorld?.instances ?? [])].flatMap(([name, { queries }]): [string, QueryTap][] =>
    queries ? [[name, queries]] : [],
  );
}

/** Starts collecting, for one request. Under a fault nothing is collected: retries and fallbacks are not the usual path. */
export function watchQueries(session: Session, step: RequestStep): () => Promise<Query[]> {
  const taps = tapsOf(session);
  if (step.expect?.queries && (taps.length === 0 || session.faulted)) {
    throw new InconclusiveError('"queries: indexed" needs a postgres dependency, and no fault on.', { at: step.at });
  }
  const stops = session.faulted ? [] : taps.map(([, tap]) => tap.watch());
  return async () => (await Promise.all(stops.map((stop) => stop()))).flat();
}

/** Leaves out what the service also sends when nobody is calling it. */
export async function withoutBackground(session: Session, step: RequestStep, queries: Query[]): Promise<Query[]> {
  const pinned = (sql: string): boolean => step.recorded?.queries?.some((query) => query.sql === sql) ?? false;
  const suspect = queries.some(
    ({ sql, verdict }) => !pinned(sql) && (session.conditions.recording || verdict === "unindexed"),
  );
  if (suspect && !quietened.has(session)) {
    quietened.add(session);
    await sleep(QUIET_MS, undefined, { signal: session.signal });
  }
  const taps = new Map(tapsOf(session));
  const background = await Promise.all(
    queries.map(({ dependency, sql }) => suspect && taps.get(dependency)?.seenUnwatched(sql)),
  );
  return queries.filter(({ sql }, index) => pinned(sql) || !background[index]);
}

/** What `record` pins: the shapes that the step caused in both runs. */
export function queriesToPin(first: Query[], second: Query[]): RecordedQuery[] {
  return first
    .filter(
      ({ sql, verdict }) =>
        verdict !== "unknown" && second.some((other) => other.sql === sql && other.verdict === verdict),
    )
    .map(({ sql, verdict }) => ({ sql, indexed: verdict === "indexed" }))
    .sort((a, b) => (a.sql < b.sql ? -1 : 1));
}
