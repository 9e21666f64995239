/** Which jobs a request has left in a queue, as its effects show them. */
import { isLibraryKey, namesLibraryTable } from "../../core/workers.js";
import type { RowEffect, WaitingJob } from "../../model/effect.js";
import { groupBy } from "../../util/group.js";
import type { Json, JsonObject } from "../../util/json.js";
import { bareName } from "../excuses.js";
import type { Queues } from "./queues.js";

const STATES = {
  queued: /^(pending|queued|enqueued|new|created|retry(ing|able)?|waiting|ready|available|scheduled|todo|unsent)$/i,
  taken: /^(running|active|processing|executing|working|claimed|taken|locked|started|reserved|sending|in.?progress)$/i,
};

/** Columns, by what they say of a job. */
const COLUMNS = {
  state: /^(job_?)?(state|status)$/i,
  end: /^(is_?)?(done|processed|completed|finished|finalized|sent|delivered|published|failed|dead|discarded)(_?(at|on))?$/i,
  due: /(run|start|scheduled?|available|attempt|retry|try|visible|due|process|execute|locked|lease[d_a-z]*)_?(at|after|until|for)$|^not_?before$|^vt$/i,
  lease: /lock|lease|claim|heartbeat|started|taken|visib|expir|deadline/i,
  kind: /^(name|queue(_?name)?|kind|type|task(_?id)?)$/i,
};

/** The last part of the name of a list or a sorted set that holds jobs which are not over. */
const KEY_ENDS = {
  queued: /(^|:)(wait|waiting(-children)?|delayed|prioritized|paused|retry|retries|scheduled?)$|^rq:scheduled:/,
  taken: /(^|:)(active|processing|reserved|unacked_index)$|^rq:wip:/,
};

function cellsLike(row: JsonObject, name: RegExp): Json[] {
  return Object.entries(row).flatMap(([column, value]) => (name.test(column) && value !== null ? [value] : []));
}

/** A time with no zone may be in UTC or in ours. The earlier is taken, since to wait in vain does no harm. */
function momentOf(value: Json): number {
  const readings = typeof value === "string" ? [Date.parse(value), Date.parse(`${value}Z`)] : [];
  return readings.filter((time) => time > 0).sort((a, b) => a - b)[0] ?? 0;
}

/** A score is in seconds, in ms, or in Bull's 4096ths of one. */
function momentOfScore(score: Json | undefined): number {
  const value = Number(score) || 0;
  return value > 1e15 ? value / 4096 : value > 1e12 ? value : value * 1000;
}

function jobInRow(effect: RowEffect, now: number): WaitingJob[] {
  const { kind, dependency, table, row, before } = effect;
  const [state] = cellsLike(row, COLUMNS.state).filter((value) => typeof value === "string");
  const isQueued = kind === "added" || (kind === "changed" && cellsLike(before, COLUMNS.state).length > 0);
  const isTaken = STATES.taken.test(state ?? "");
  const isOpen = state ? isTaken || STATES.queued.test(state) : !cellsLike(row, COLUMNS.end).some(Boolean);
  const isSpent = !isTaken && Number(row.attempts) >= Number(row.max_attempts ?? Number.NaN) && !row.locked_at;
  if (!isQueued || !isOpen || isSpent) return [];
  const [name] = cellsLike(row, COLUMNS.kind);
  const hasLease = cellsLike(row, COLUMNS.lease).length > 0;
  return [
    {
      place: `${dependency}.${table.name}${name === undefined ? "" : ` (${name})`}`,
      dueInMs: isTaken ? 0 : Math.max(0, ...cellsLike(row, COLUMNS.due).map((value) => momentOf(value) - now)),
      isTaken: isTaken || !!row.locked_at,
      hasNoLease: isTaken && !hasLease && !namesLibraryTable(table.name),
    },
  ];
}

function isOf(queues: Queues, key: string): boolean {
  const isBeside = (polled: string): boolean =>
    key.startsWith(`${polled.replace(/:[^:]*$/, "")}:`) || (isLibraryKey(polled) && isLibraryKey(key));
  const isKin = [...queues.prefixes].some((prefix) => key.startsWith(prefix)) || [...queues.keys].some(isBeside);
  return queues.keys.has(key) || (isKin && Object.values(KEY_ENDS).some((end) => end.test(key)));
}

/** A job that repeats takes the place of its last run, so only what a key has gained counts. */
function jobsInKey(rows: [RowEffect, ...RowEffect[]], now: number): WaitingJob[] {
  const { dependency, table, row } = rows[0];
  const added = rows.filter(({ kind, row: { member } }) => kind === "added" && !/^repeat:/.test(String(member)));
  const removed = rows.filter(({ kind, row: { member } }) => kind === "removed" && !/^repeat:/.test(String(member)));
  const isTaken = KEY_ENDS.taken.test(String(row.key)) || table.name.endsWith(" pending");
  return added.slice(removed.length).map(({ row: { score } }) => ({
    place: `${dependency}.${row.key}`,
    dueInMs: isTaken || /prioritized$/.test(String(row.key)) ? 0 : Math.max(0, momentOfScore(score) - now),
    isTaken,
  }));
}

/** Whether the row is in a table that a worker polls. A library may do that within a function. */
export function isInQueueTable(effect: RowEffect, queues: Queues): boolean {
  const { name } = effect.table;
  return queues.tables.has(bareName(effect)) || (namesLibraryTable(name) && /[._]jobs?$/.test(name));
}

/** `rows` are those of the one store that has these `queues`. */
export function waitingJobs(rows: RowEffect[], queues: Queues, now: number): WaitingJob[] {
  const members = rows.filter(({ row }) => Object.hasOwn(row, "member") && isOf(queues, String(row.key)));
  return [
    ...rows.filter((effect) => isInQueueTable(effect, queues)).flatMap((effect) => jobInRow(effect, now)),
    ...[...groupBy(members, ({ row }) => String(row.key)).values()].flatMap((own) => jobsInKey(own, now)),
  ];
}

/** The jobs in a library's queue that no worker here polls. Bull's may have any prefix, and counts its jobs beside them. */
export function strayJobs(rows: RowEffect[], queues: Queues, now: number): WaitingJob[] {
  const keys = new Set(rows.map(({ row }) => String(row.key)));
  const isStray = (key: string): boolean =>
    !isOf(queues, key) &&
    (KEY_ENDS.queued.test(key)
      ? isLibraryKey(key) || keys.has(key.replace(/[^:]*$/, "id"))
      : /(^|:)queues?:[^:]+$|^celery$/.test(key) && isLibraryKey(key));
  const members = rows.filter(({ row }) => Object.hasOwn(row, "member") && isStray(String(row.key)));
  return [...groupBy(members, ({ row }) => String(row.key)).values()]
    .flatMap((own) => jobsInKey(own, now))
    .map((job) => ({ ...job, isStray: true }));
}
