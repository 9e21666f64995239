import { describeRequest } from "../model/drill.js";
import type { StepResult } from "../model/observation.js";
import type { Query } from "../model/query.js";
import { type Charge, type Evidence, observed } from "./rule.js";

/** One statement sent this often by one request is taken for a query in a loop. */
const REPEATS = 5;

function scanCharge({ step }: StepResult, query: Query, { config, recording }: Evidence): Charge[] {
  const allowed = config.dependencies.find(({ name }) => name === query.dependency)?.allowScans ?? [];
  const scans = query.scans.filter(
    ({ table }) => !allowed.some((name) => table === name || table.endsWith(`.${name}`)),
  );
  if (scans.length === 0) return [];
  const pins = (!recording && step.recorded?.queries) || [];
  const knownScan = pins.some(({ sql, indexed }) => sql === query.sql && !indexed);
  const lost = !knownScan && pins.some(({ indexed }) => indexed);
  const tables = scans.map(({ table }) => table).join(" and ");
  return [
    {
      rule: "unindexed-query",
      message: `${describeRequest(step)} ${lost ? "no longer has" : "has no"} usable index on ${tables}.`.replace(
        "has usable",
        "has a usable",
      ),
      detail: [
        query.sql,
        ...scans.flatMap(({ table, indexes }) => [
          `Indexes on ${table}:${indexes.length > 0 ? "" : " none"}`,
          ...indexes,
        ]),
      ],
      next:
        scans
          .flatMap(({ suggestion }) => suggestion ?? [])
          .map((sql) => `Add: ${sql}`)
          .join(" ") || undefined,
      mild: !lost && !step.expect?.queries,
      dependency: query.dependency,
      at: step.at,
    },
  ];
}

function loopCharge({ step }: StepResult, { sql, count, dependency }: Query): Charge[] {
  if (count < REPEATS) return [];
  const message = `${describeRequest(step)} sends the same query ${count} times (N+1).`;
  const next = "Fetch the rows in one query, with a join or `= ANY($1)`.";
  return [{ rule: "unindexed-query", message, detail: [sql], next, mild: true, dependency, at: step.at }];
}

export function unindexedQueries(evidence: Evidence): Charge[] {
  return observed(evidence, "scenario").flatMap((seen) =>
    seen.steps
      .flatMap((result) =>
        result.queries.flatMap((query) => [...scanCharge(result, query, evidence), ...loopCharge(result, query)]),
      )
      .map((charge) => ({ ...charge, seen })),
  );
}
