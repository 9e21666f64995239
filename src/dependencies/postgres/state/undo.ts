/** The statements that take a database back to an earlier state. */
import { quoteName } from "../sql/quote.js";
import { LOG } from "./row-log.js";
import type { ChangedTable } from "./tables.js";

/** Each version of a row of which there are more than before, or with `<` fewer, and by how many. */
function versions({ oid, type }: ChangedTable["parts"][number], window: string, side: ">" | "<"): string {
  return `(SELECT image, image::${type} AS r, abs(sum(sign)) AS count FROM ${LOG}
    WHERE rel = ${oid} AND ${window} GROUP BY image HAVING sum(sign) ${side} 0 OFFSET 0) net`;
}

/** All that came goes before anything returns, so that no unique index is in the way. */
function undoTable({ table, parts, stored }: ChangedTable, window: string): string[] {
  const keys = table.columns.filter(({ isKey }) => isKey).map(({ name }) => quoteName(name));
  const columns = stored.map(quoteName);
  const isSame = [...keys.map((key) => `t.${key} = (net.r).${key}`), `ROW(t.*)::text COLLATE "C" = net.image`];
  return parts.flatMap((part) => [
    `DELETE FROM ONLY ${part.type} WHERE ctid = ANY (ARRAY(
      SELECT place FROM (
        SELECT t.ctid AS place, row_number() OVER (PARTITION BY net.image) <= net.count AS goes
        FROM ${versions(part, window, ">")} JOIN ONLY ${part.type} t ON ${isSame.join(" AND ")}
      ) alike WHERE goes))`,
    `INSERT INTO ${part.type} (${columns.join()}) OVERRIDING SYSTEM VALUE
      SELECT ${columns.map((column) => `(r).${column}`).join()} FROM ${versions(part, window, "<")}, generate_series(1, count)`,
  ]);
}

/**
 * As a replica, which runs no trigger and checks no foreign key. The log still hears of it, so the last statement can
 * tell whether all has been undone. It leaves the transaction open.
 */
export function undoing(changed: ChangedTable[], window: string): string {
  return [
    "BEGIN; SET LOCAL session_replication_role = replica; SET LOCAL lock_timeout = '200ms'",
    ...changed.flatMap((table) => undoTable(table, window)),
    `SELECT NOT EXISTS (
      SELECT FROM ${LOG} WHERE (${window}) OR xid = txid_current() GROUP BY rel, image HAVING sum(sign) <> 0) AS "isUndone"`,
  ].join(";");
}

/** Gives `sql`: a query whose own `sql` sets each sequence back to where it is now. Null if there is no sequence. */
export const COUNTERS = `
  SELECT string_agg(
    format($$SELECT format('SELECT setval(%s, %%s, %%L);', last_value, is_called) AS sql FROM %s$$, oid, oid::regclass),
    ' UNION ALL ') AS sql
  FROM pg_class WHERE relkind = 'S' AND relpersistence <> 't'`;
