/** From the log's entries for one table to the rows that were added, changed and removed. */

import { parseJson } from "../../../core/parse-json.js";
import { isObject, type Json, type JsonObject, stringifyJson } from "../../../util/json.js";
import { type Ask, BULK_TIMEOUT_MS } from "../own-connection.js";
import { quoteName } from "../sql/quote.js";
import { LOG } from "./row-log.js";
import type { ChangedTable } from "./tables.js";
import type { Tally } from "./tally.js";

/** About how much is fetched at a time, which bounds both the memory and how long the event loop is kept. */
const BATCH = { bytes: 1_000_000, rows: 1000 };

/** A version of a row, and how many more of it there are than before. */
interface Version {
  row: JsonObject;
  surplus: number;
}

/** Sorted by key, so that the version which went comes right before the one which took its place. */
function versionsQuery({ table, parts }: ChangedTable, window: string): string {
  const keys = table.columns.filter(({ isKey }) => isKey).map(({ name }) => `(r).${quoteName(name)}`);
  const selects = parts.map(
    ({ oid, type }) => `
      SELECT ${[...keys, "surplus", 'to_json(r)::text COLLATE "C" AS row'].join()} FROM (
        SELECT image::${type} AS r, sum(sign)::integer AS surplus FROM ${LOG}
        WHERE rel = ${oid} AND ${window} GROUP BY image HAVING sum(sign) <> 0 OFFSET 0
      ) net`,
  );
  const names = [...keys.map((_, index) => `key${index}`), "surplus", "version"].join();
  return `SELECT surplus, version FROM (${selects.join(" UNION ALL ")}) versions (${names}) ORDER BY ${names}`;
}

/** The native parser is many times as quick, and is exact on a number of 15 digits. */
function readRow(text: string): JsonObject {
  const parsed = /[\d.]{16}|\d[eE]/.test(text) ? parseJson(text) : undefined;
  const row: Json = parsed && "json" in parsed ? parsed.json : JSON.parse(text);
  return isObject(row) ? row : {};
}

async function* versionsOf(ask: Ask, query: string, longest: number): AsyncGenerator<Version> {
  const size = Math.max(1, Math.min(BATCH.rows, Math.floor(BATCH.bytes / longest)));
  let opening = `BEGIN; DECLARE versions NO SCROLL CURSOR FOR ${query};`;
  for (let count = size; count === size; opening = "") {
    const batch = await ask<{ surplus: number; version: string }>(`${opening} FETCH ${size} versions`, BULK_TIMEOUT_MS);
    count = batch.length;
    for (const { surplus, version } of batch) yield { row: readRow(version), surplus };
  }
  await ask("COMMIT");
}

/** `window` selects the entries, and `longest` is the size of the largest. Only `tally` keeps anything. */
export async function tallyChanges(
  ask: Ask,
  changed: ChangedTable,
  { window, longest }: { window: string; longest: number },
  tally: Tally,
): Promise<void> {
  const keys = changed.table.columns.filter(({ isKey }) => isKey);
  const keyOf = ({ row }: Version): string => stringifyJson(keys.map(({ name }) => row[name] ?? null));
  let gone: Version | undefined;
  for await (const version of versionsOf(ask, versionsQuery(changed, window), longest)) {
    if (gone && version.surplus > 0 && keys.length > 0 && keyOf(gone) === keyOf(version)) {
      tally.change(gone.row, version.row);
    } else {
      if (gone) tally.add("removed", gone.row, -gone.surplus);
      if (version.surplus > 0) tally.add("added", version.row, version.surplus);
    }
    gone = version.surplus < 0 ? version : undefined;
  }
  if (gone) tally.add("removed", gone.row, -gone.surplus);
}
