import * as z from "zod";
import type { Recorded } from "../../model/drill.js";
import type { RecordedQuery } from "../../model/query.js";
import { type Change, lost } from "../../policy/change.js";
import { type Key, key } from "../../schema/key.js";
import { flag, mapping, words } from "../../schema/values.js";

/** An ORM rewrites a query whenever a column is added, so one indexed shape may give way to another. */
function compareQueries(base: RecordedQuery[] = [], branch: RecordedQuery[] = []): Change[] {
  const added = branch.filter(({ sql }) => !base.some((query) => query.sql === sql));
  const scans = added.filter(({ indexed }) => !indexed).map(({ sql }) => sql);
  return base
    .filter(({ indexed }) => indexed)
    .flatMap(({ sql }): Change[] => {
      const kept = branch.filter((query) => query.sql === sql);
      if (kept.some(({ indexed }) => !indexed))
        return [{ what: "a query is now recorded without its index", was: sql }];
      if (kept.length > 0) return [];
      if (scans.length > 0) return [{ what: "an indexed query gave way to a scan", was: sql, now: scans.sort() }];
      return added.length > 0 ? [] : [lost("a recorded query", sql)];
    });
}

export const RECORDED_QUERIES_KEY: Key<Recorded["queries"], Recorded> = key({
  schema: z.array(mapping({ sql: words, indexed: flag })).optional(),
  policy: { compare: compareQueries },
});
