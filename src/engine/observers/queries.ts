/** Ties the statements that a database saw to the step that caused them. */
import { setTimeout as sleep } from "node:timers/promises";
import { InconclusiveError } from "../../core/errors.js";
import { forbiddenScans, isLoop } from "../../criteria/queries.js";
import { pairWithPins } from "../../criteria/query-pins.js";
import type { RequestStep } from "../../model/drill.js";
import type { Query, QueryPin } from "../../model/query.js";
import { describeRequest } from "../../util/http.js";
import type { Session } from "../session.js";

/** How long the service is left alone, to see what it sends by itself. Before a failure it is `detectWithin`. */
const QUIET_MS = 1200;

/** Work that trails a response by less than this still belongs to its request. */
const TRAILING_MS = 100;

const SLICE_MS = 100;

/** What a session's quiet spells have shown. */
interface QuietSpells {
  /** Whether one has run its full length. */
  observed: boolean;
  background: Set<string>;
  /** Shapes that have been waited for as long as a failure deserves. */
  awaited: Set<string>;
}

const spellsOf = new WeakMap<Session, QuietSpells>();

export function shapeKey({ dependency, sql }: Query): string {
  return `${dependency} ${sql}`;
}

function watchAll({ ownWorld }: Session): (() => Promise<Query[]>) | undefined {
  const stops = [...(ownWorld?.instances.values() ?? [])].flatMap(({ queries }) => queries?.watch() ?? []);
  return stops.length > 0 ? async () => (await Promise.all(stops.map((stop) => stop()))).flat() : undefined;
}

/** Hears the shapes that the service sends, one slice of time after another. */
export class ShapeListener {
  #stop: ReturnType<typeof watchAll>;

  constructor(private readonly session: Session) {
    this.#stop = watchAll(session);
  }

  /** Ends a slice. The next begins before this one is planned, so nothing falls between them. */
  next(): Promise<Query[]> {
    const heard = this.end();
    this.#stop = watchAll(this.session);
    return heard;
  }

  async end(): Promise<Query[]> {
    return (await this.#stop?.()) ?? [];
  }
}

/** Starts collecting, for one request. Under a fault nothing is collected: retries and fallbacks are not the usual path. */
export function watchQueries(session: Session, step: RequestStep): () => Promise<Query[]> {
  const stop = session.faulted ? undefined : watchAll(session);
  if (!stop && step.expect?.queries) {
    throw new InconclusiveError('"queries: indexed" needs a postgres dependency, and no fault on.', { at: step.at });
  }
  return stop ?? (async () => []);
}

/**
 * Sends nothing for `ms`, or until every suspect has come by itself. Only such a spell is evidence: at any other time
 * a statement may be the work of `traffic`, of a `run` step or of the start-up.
 */
async function keepQuiet(session: Session, { background }: QuietSpells, suspects: Query[], ms: number): Promise<void> {
  const { signal } = session;
  await sleep(TRAILING_MS, undefined, { signal });
  const deadline = performance.now() + ms;
  const listener = new ShapeListener(session);
  while (performance.now() < deadline && !suspects.every((query) => background.has(shapeKey(query)))) {
    await sleep(SLICE_MS, undefined, { signal });
    for (const query of await listener.next()) background.add(shapeKey(query));
  }
  for (const query of await listener.end()) background.add(shapeKey(query));
}

/**
 * Those that did not come by themselves, and of the others, those that answer to a pin which is left over. So a job's
 * query with the same outline can stand in for a pinned one that the request no longer sends.
 */
function ownOf(queries: Query[], pins: QueryPin[], { background }: QuietSpells): Query[] {
  const caused = queries.filter((query) => !background.has(shapeKey(query)));
  const { missing } = pairWithPins(caused, pins);
  const others = queries.filter((query) => !caused.includes(query));
  const { pinOf } = pairWithPins(others, missing);
  return queries.filter((query) => caused.includes(query) || pinOf.has(query));
}

/** Leaves out what the service also sends when nobody is calling it. Finding that out is put off until it matters. */
export async function withoutBackground(session: Session, step: RequestStep, queries: Query[]): Promise<Query[]> {
  const spells = spellsOf.get(session) ?? { observed: false, background: new Set(), awaited: new Set() };
  spellsOf.set(session, spells);
  const { config, shared } = session;
  const pins = step.recorded?.queries ?? [];
  const isBad = (query: Query): boolean => query.verdict === "unknown" || forbiddenScans(query, config).length > 0;

  const candidates = ownOf(queries, pins, spells);
  const { pinOf } = pairWithPins(candidates, pins);
  const open = candidates.filter((query) => !pinOf.has(query) && !spells.awaited.has(shapeKey(query)));
  const strict = step.expect?.queries || (!shared.recording && pins.some(({ indexed }) => indexed));
  const failing = open.filter((query) => isBad(query) && (query.verdict === "unknown" ? step.expect?.queries : strict));
  const telling = open.filter((query) => shared.recording || isBad(query) || isLoop(query));
  if (failing.length > 0 || (telling.length > 0 && !spells.observed)) {
    const ms = failing.length > 0 ? Math.max(QUIET_MS, config.service.detectWithin) : QUIET_MS;
    await keepQuiet(session, spells, telling, ms);
    // A spell that ended early says nothing of slower habits.
    spells.observed ||= telling.some((query) => !spells.background.has(shapeKey(query)));
    for (const query of failing) spells.awaited.add(shapeKey(query));
  }

  const own = ownOf(queries, pins, spells);
  const unplanned = step.expect?.queries && own.find(({ verdict }) => verdict === "unknown");
  if (unplanned) {
    throw new InconclusiveError(`A query of ${describeRequest(step)} could not be planned: ${unplanned.reason}.`, {
      at: step.at,
      next: "Remove `queries: indexed` from this step, or remove that cause.",
      log: [unplanned.sql],
    });
  }
  return own;
}
