/** Notes on filter columns and limits that differ from a step's recording. */
import { outlined } from "../criteria/query-pins.js";
import type { StepResult } from "../model/history.js";
import type { OutlinedQuery } from "../model/query.js";
import type { Note } from "../model/report.js";
import { describeRequest } from "../util/http.js";
import { type FilteredTable, isRelated, isSameTable, type Outline, UNKNOWN_TABLE } from "../util/sql/outline.js";
import { writeName, writeTable } from "../util/sql/outline-text.js";
import { type Evidence, stepsIn } from "./rule.js";

/** How much of the two is not shared: tables, their filter columns, and the limit. */
function distance(a: Outline, b: Outline): number {
  const factsOf = ({ tables }: Outline): string[] =>
    tables.flatMap((table) => ["", ...table.filters].map((column) => `${writeTable(table)} ${column}`));
  const [ofA, ofB] = [factsOf(a), factsOf(b)];
  return 2 * new Set([...ofA, ...ofB]).size - ofA.length - ofB.length + Number(a.limit !== b.limit);
}

/** What each pin has become: the nearest query of its kind on one of its tables. */
function successors(pins: OutlinedQuery[], sent: OutlinedQuery[]): Map<Outline, OutlinedQuery> {
  const candidates = pins.flatMap((was) =>
    sent.filter((now) => isRelated(was, now)).map((now) => ({ was, now, apart: distance(was, now) })),
  );
  const pairs = new Map<Outline, OutlinedQuery>();
  const free = new Set(sent);
  for (const { was, now } of candidates.sort((a, b) => a.apart - b.apart))
    if (!pairs.has(was) && free.delete(now)) pairs.set(was, now);
  return pairs;
}

function filtersBy({ tables }: Outline, table: FilteredTable, column: string): boolean {
  const mayBeSame = (other: FilteredTable): boolean =>
    isSameTable(table, other) || table.name === UNKNOWN_TABLE || other.name === UNKNOWN_TABLE;
  return tables.some((other) => mayBeSame(other) && other.filters.includes(column));
}

/**
 * The filters of `outline` that its counterpart lacks, as `orders by user_id`. A table that the counterpart does not
 * read may have moved to another of the step's queries, as when a join is split.
 */
function lacking(outline: Outline, counterpart: Outline | undefined, all: Outline[]): string[] {
  return outline.tables.flatMap((table) => {
    const others = counterpart?.tables.some((other) => isSameTable(table, other)) ? [counterpart] : all;
    const columns = table.filters.filter((column) => !others.some((other) => filtersBy(other, table, column)));
    const name = table.name === UNKNOWN_TABLE ? "a table" : writeTable(table);
    return columns.length > 0 ? `${name} by ${columns.map(writeName).join(", ")}` : [];
  });
}

function limitChange(was: OutlinedQuery, now: OutlinedQuery): string[] {
  const tables = now.tables.filter(({ name }) => name !== UNKNOWN_TABLE).map(writeTable);
  if (was.limit && !was.limitSize && now.limitSize === "all")
    return [
      `has a LIMIT that lets every row of ${tables.join(" and ")} through, and its recording does not say if it always did`,
    ];
  return was.limit === now.limit
    ? []
    : [`${now.limit ? "now limits" : "no longer limits"} its query on ${tables.join(" and ")}`];
}

/** A query that is only new is passed over: it may be a poller's, and `verify` does not wait to find out. */
function changesOf({ step: { recorded }, exchange, queries }: StepResult): string[] {
  // A step that was cut short, or answered from a cache, shows nothing about its filters.
  if (!recorded?.queries || queries.length === 0 || exchange.answer.status === null) return [];
  const wentAsRecorded = exchange.answer.status === recorded.status;
  const [pins, sent] = [recorded.queries.map(outlined), queries.map(outlined)];
  const pairs = successors(pins, sent);
  const changes = pins.flatMap((was) => {
    const now = pairs.get(was);
    if (!now && !wentAsRecorded) return [];
    return [
      ...lacking(was, now, sent).map((filter) => `no longer filters ${filter}`),
      ...(now ? [...lacking(now, was, pins).map((filter) => `now filters ${filter}`), ...limitChange(was, now)] : []),
    ];
  });
  return [...new Set(changes)];
}

export function notesOnQueries(evidence: Evidence): Note[] {
  if (evidence.recording) return [];
  return stepsIn(evidence).flatMap((result) => {
    const changes = changesOf(result);
    const message = `${describeRequest(result.step)} ${changes.join("; it ")}.`;
    return changes.length > 0 ? { message, ...result.step.at } : [];
  });
}
