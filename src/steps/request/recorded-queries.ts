import * as z from "zod";
import { lostLimits } from "../../criteria/lost-limit.js";
import { pairByOutline } from "../../criteria/query-pins.js";
import type { Recorded } from "../../model/drill.js";
import type { QueryPin } from "../../model/query.js";
import { type Change, lost } from "../../policy/change.js";
import { type Key, key } from "../../schema/key.js";
import { within } from "../../schema/place.js";
import { lineOf, readPin, writtenPin } from "./query-lines.js";

/** What has become of a pin of the base's. Two lists of SQL are compared by their text, and any others by outline. */
function successorsIn(branch: QueryPin[], base: QueryPin[]): (pin: QueryPin) => QueryPin[] {
  if ([...base, ...branch].every((pin) => "sql" in pin))
    return (pin) => branch.filter((now) => lineOf(now) === lineOf(pin));
  const { pinOf } = pairByOutline(branch, base);
  return (pin) => branch.filter((now) => pinOf.get(now) === pin);
}

/**
 * One indexed query may give way to another, with other filters too: an honest refactor changes them, as when a join
 * becomes two queries. The base's drill is replayed, and its note tells the reviewer which column went.
 */
function compareQueries(base: QueryPin[] = [], branch: QueryPin[] = []): Change[] {
  const successorsOf = successorsIn(branch, base);
  const carriedOver = base.flatMap(successorsOf);
  const added = branch.filter((pin) => !carriedOver.includes(pin));
  const scans = added.filter(({ indexed }) => !indexed).map(lineOf);
  const unlimited = lostLimits(base, branch).map(
    (pin): Change => ({ what: "a query is now recorded without its limit", now: lineOf(pin) }),
  );
  const unindexed = base
    .filter(({ indexed }) => indexed)
    .flatMap((pin): Change[] => {
      const [was, kept] = [lineOf(pin), successorsOf(pin)];
      if (kept.some(({ indexed }) => !indexed)) return [{ what: "a query is now recorded without its index", was }];
      if (kept.length > 0) return [];
      if (scans.length > 0) return [{ what: "an indexed query gave way to a scan", was, now: scans.sort() }];
      return added.length > 0 ? [] : [lost("a recorded query", was)];
    });
  return [...unindexed, ...unlimited];
}

export const RECORDED_QUERIES_KEY: Key<Recorded["queries"], Recorded> = key({
  schema: z.array(writtenPin).optional(),
  read: (raw, place) => raw.map((item, index) => readPin(item, within(place, index))),
  policy: { compare: compareQueries },
});
