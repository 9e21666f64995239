/** Rows, calls and runs built by hand, for verdicts that need no service. */
import { nameOfCall } from "../../src/explore/call-name.js";
import type { Config } from "../../src/model/config.js";
import type { RequestStep } from "../../src/model/drill.js";
import type { CallEffect, Column, Effect, RowChange, RowEffect } from "../../src/model/effect.js";
import type { CleanRun, SeenCall } from "../../src/model/explore.js";
import { parseConfig } from "../../src/project/config.js";
import type { Answer } from "../../src/util/http.js";
import type { JsonObject } from "../../src/util/json.js";
import { answer, exchange, STEP_AT } from "../rules/support.js";

export { answer, exchange, RESET, TIMEOUT } from "../rules/support.js";

export const NOW = Date.parse("2031-03-04T10:20:30.456Z");
export const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

export const fromNow = (ms: number): string => new Date(NOW + ms).toISOString();

export const SHOP: Config = parseConfig(
  Buffer.from(`version: 1
service: { start: serve, workers: { mailer: { start: mail } } }
dependencies:
  db: { type: postgres }
  cache: { type: redis, critical: false }
  payments: { type: http, start: pay }
  rates: { type: http, start: rates, critical: false }
`),
  "firedrill.yaml",
);

type Columns = Record<string, Partial<Column>>;

/** `place` is `orders`, which is in `db`, or `cache/orders`. A column named `id` is a generated key. */
function rowOf(kind: RowChange, place: string, row: JsonObject, before: JsonObject, given: Columns): RowEffect {
  const [, dependency = "db", name = ""] = /^(?:([a-z]+)\/)?(.*)$/.exec(place) ?? [];
  const columns = Object.keys(row).map((column) => ({
    ...{ name: column, isKey: column === "id", isGenerated: column === "id", default: null },
    ...given[column],
  }));
  return { kind, dependency, table: { name, columns }, row, before, count: 1 };
}

export const added = (place: string, row: JsonObject = { n: 1 }, columns: Columns = {}): RowEffect =>
  rowOf("added", place, row, {}, columns);

export const removed = (place: string, row: JsonObject = { n: 1 }, columns: Columns = {}): RowEffect =>
  rowOf("removed", place, row, {}, columns);

export const changed = (place: string, before: JsonObject, row: JsonObject, columns: Columns = {}): RowEffect =>
  rowOf("changed", place, row, before, columns);

export const inBucket = (effect: RowEffect): RowEffect => ({ ...effect, table: { ...effect.table, isBucket: true } });

export function called(request: string, json?: JsonObject, dependency = "payments"): CallEffect {
  return { kind: "call", dependency, call: { request, ...(json && { json }) } };
}

export function mailed(subject: string, to = "ada@example.com"): CallEffect {
  return { kind: "call", dependency: "mail", call: { to, subject } };
}

export const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));

const AWAITED = { nth: 1, isInTransaction: false, afterReplyMs: -5, tookMs: 1, isAwaited: true, isBackground: false };

/** A statement that `db` carried out before the reply. */
export function sql(text: string, more: Partial<SeenCall> = {}): SeenCall {
  const named = nameOfCall({ kind: "sql", sql: text, values: [] }, false);
  return { ...AWAITED, dependency: "db", gist: text, ...named, outcome: { kind: "ok" }, ...more };
}

/** A request or a command, likewise. All but a `GET` write. */
export function callTo(dependency: string, call: string, more: Partial<SeenCall> = {}): SeenCall {
  const isWrite = !call.startsWith("GET");
  return { ...AWAITED, dependency, call, gist: call, isWrite, tables: [], outcome: { kind: "ok" }, ...more };
}

export function request(line: string, more: Partial<RequestStep> = {}): RequestStep {
  const [method = "", path = ""] = line.split(/ (.*)/s);
  return { kind: "request", at: STEP_AT, method, path, ...more };
}

export function run(effects: Effect[] = [], got: Answer = answer(201), calls: SeenCall[] = []): CleanRun {
  return { effects, now: NOW, exchange: exchange("POST /orders", got), calls };
}

export const redirect = (location: string, ...cookies: string[]): Answer =>
  answer(302, "", [["location", location], ...cookies.map((cookie): [string, string] => ["set-cookie", cookie])]);
