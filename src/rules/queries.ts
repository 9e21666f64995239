import { withLostIndex } from "../criteria/lost-index.js";
import { forbiddenScans, isLoop } from "../criteria/queries.js";
import { outlined } from "../criteria/query-pins.js";
import type { StepResult } from "../model/history.js";
import type { OutlinedQuery, Query, QueryPin, Scan } from "../model/query.js";
import { groupBy, unique } from "../util/group.js";
import { describeRequest } from "../util/http.js";
import { type Charge, type Evidence, observed } from "./rule.js";
import { stakes } from "./stakes.js";

type Complaint = Pick<Charge, "message" | "detail" | "next" | "mild" | "dependency"> & {
  places: string[];
  /** The columns that an index which would have served may begin with. */
  columns?: string[];
};

function scannedTables(query: Query, scan?: Scan): OutlinedQuery["tables"] {
  return outlined(query).tables.filter(({ name }) => scan?.table.replaceAll('"', "").endsWith(`.${name}`));
}

/** `db.orders by status, user_id`: what tells one query from another, and survives a rewrite of its SQL. */
function placesOf(query: Query, scan?: Scan): string {
  const { tables } = outlined(query);
  const scanned = scannedTables(query, scan);
  const places = (scanned.length > 0 ? scanned : tables).map(({ schema, name, filters }) =>
    [[query.dependency, schema ?? [], name].flat().join("."), filters.join(", ")].filter(Boolean).join(" by "),
  );
  return [...(scan && scanned.length === 0 ? [scan.table] : []), ...places].join(" and ") || query.dependency;
}

/** `public.orders by status`, for each filter of the scanned table and the key of a join. Or the table alone. */
function columnsOf(query: Query, scan: Scan): string[] {
  const suggested = /\("?([^",)]+)"?[,)]/.exec(scan.suggestion ?? "")?.[1] ?? [];
  const columns = unique([scannedTables(query, scan).flatMap(({ filters }) => filters), suggested].flat());
  return columns.length > 0 ? columns.map((column) => `${scan.table} by ${column}`) : [scan.table];
}

function describeIndexes({ table, indexes }: Scan): string[] {
  return [`Indexes on ${table}:${indexes.length > 0 ? "" : " none"}`, ...indexes.map((index) => `  ${index}`)];
}

function scanning({ step, queries }: StepResult, pins: QueryPin[], { config }: Evidence): Complaint[] {
  const regressed = withLostIndex(queries, pins);
  return queries.flatMap((query) => {
    const scans = forbiddenScans(query, config);
    if (scans.length === 0) return [];
    const lost = regressed.includes(query);
    const tables = scans.map(({ table }) => table).join(" and ");
    const suggestions = scans.flatMap(({ suggestion }) => suggestion ?? []);
    return {
      message: `${describeRequest(step)} ${lost ? "no longer has a" : "has no"} usable index on ${tables}.`,
      detail: [query.sql, ...scans.flatMap(describeIndexes)],
      next: suggestions.length > 0 ? `Change the query, or add an index: ${suggestions.join(" ")}` : undefined,
      mild: !lost && !step.expect?.queries,
      dependency: query.dependency,
      places: scans.map((scan) => `${lost ? "a lost index on" : "a scan of"} ${placesOf(query, scan)}`),
      columns: scans.flatMap((scan) => columnsOf(query, scan)),
    };
  });
}

function looping({ step, queries }: StepResult): Complaint[] {
  return queries.filter(isLoop).map((query) => ({
    message: `${describeRequest(step)} sends the same query ${query.count} times (N+1).`,
    detail: [query.sql],
    next: "Handle the rows in one query, with a join or `= ANY($1)`.",
    mild: true,
    dependency: query.dependency,
    places: [`N+1 on ${placesOf(query)}`],
  }));
}

/**
 * A check that had nothing to go on is no failure, but must not pass in silence. So these warn: `queries: indexed` on a
 * step that sent no query, and a query that cannot be planned in a step that was recorded as indexed.
 */
function unchecked({ step, queries, differences }: StepResult, pins: QueryPin[]): Complaint[] {
  if (step.expect?.queries && queries.length === 0 && differences.length === 0) {
    const message = `${describeRequest(step)} sent no query of its own, so \`queries: indexed\` proves nothing.`;
    return [
      { message, next: "If a cache answered, put `restart: true` before the step.", mild: true, places: ["no query"] },
    ];
  }
  if (!pins.some(({ indexed }) => indexed)) return [];
  return queries
    .filter(({ verdict }) => verdict === "unknown")
    .map((query) => ({
      message: `A query of ${describeRequest(step)} could not be planned: ${query.reason}.`,
      detail: [query.sql],
      next: "Until that cause is removed, its indexes go unchecked.",
      mild: true,
      dependency: query.dependency,
      places: [`no plan for ${placesOf(query)}`],
    }));
}

/** Findings with the same message are shown as one, which has to hold the evidence of all. */
function merged(complaints: Complaint[]): Complaint[] {
  const byMessage = new Map<string, Complaint>();
  for (const complaint of complaints) {
    const earlier = byMessage.get(complaint.message);
    const detail = [...(earlier?.detail ?? []), ...(complaint.detail ?? [])];
    const places = [...(earlier?.places ?? []), ...complaint.places];
    const columns = unique([...(earlier?.columns ?? []), ...(complaint.columns ?? [])]);
    byMessage.set(complaint.message, { ...complaint, ...earlier, detail: unique(detail), places, columns });
  }
  return [...byMessage.values()];
}

/** `unindexed-query` */
export function unindexedQueries(evidence: Evidence): Charge[] {
  const all = observed(evidence, "scenario").flatMap((seen) =>
    seen.steps.flatMap((result) => {
      const pins = (!evidence.recording && result.step.recorded?.queries) || [];
      const complaints = [...scanning(result, pins, evidence), ...looping(result), ...unchecked(result, pins)];
      return merged(complaints).map((complaint) => ({ ...complaint, seen, step: result.step }));
    }),
  );
  // The queries that one index served filter by its column, so the column that most scans share names their cause.
  const sharing = groupBy(
    all.flatMap(({ columns = [] }) => columns),
    (column) => column,
  );
  const shares = (column: string): number => sharing.get(column)?.length ?? 0;
  return all.map(({ places, columns = [], step, ...complaint }) => ({
    ...complaint,
    ...stakes(step, places),
    cause: columns.toSorted().sort((a, b) => shares(b) - shares(a))[0],
    rule: "unindexed-query",
    at: step.at,
  }));
}
