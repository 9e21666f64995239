import type { SchemaPart } from "../../../model/migration.js";
import type { Ask } from "../own-connection.js";
import { isUsersOwn, isUsersSchema, qualified } from "./catalog.js";

/**
 * Left out, since they differ between honest ways to one schema: the order of columns and of an enum's values, the names
 * of indexes, constraints and a serial's sequence, whether a constraint is validated yet, and white space in a function.
 */
const PARTS = String.raw`
  WITH relation AS (
    SELECT c.oid, relkind, relrowsecurity, ${qualified("relnamespace", "relname")} AS name FROM pg_class c
    WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND ${isUsersSchema("relnamespace")} AND ${isUsersOwn("pg_class", "c.oid")}
  )
  SELECT CASE WHEN relkind IN ('v', 'm') THEN 'view' ELSE 'table' END AS kind, name AS table, name,
    concat(pg_get_viewdef(oid), pg_get_partkeydef(oid), CASE WHEN relrowsecurity THEN ' with row security' END) AS definition
  FROM relation
  UNION ALL
  SELECT 'column', name, name || '.' || attname, concat_ws(' ', format_type(atttypid, atttypmod),
    (SELECT 'COLLATE ' || collname FROM pg_collation WHERE oid = attcollation AND collname <> 'default'),
    CASE WHEN attnotnull THEN 'NOT NULL' END, CASE WHEN attidentity <> '' THEN 'IDENTITY' END,
    (SELECT 'DEFAULT ' || regexp_replace(pg_get_expr(adbin, adrelid), '^nextval\(.*', 'nextval(…)')
      FROM pg_attrdef WHERE adrelid = attrelid AND adnum = attnum))
  FROM relation JOIN pg_attribute ON attrelid = oid WHERE attnum > 0 AND NOT attisdropped AND relkind IN ('r', 'p', 'f')
  UNION ALL
  SELECT 'index', name, concat(CASE WHEN indisunique THEN 'UNIQUE ' END, 'ON ', name, substring(pg_get_indexdef(indexrelid) FROM ' USING .*')), ''
  FROM relation JOIN pg_index ON indrelid = oid WHERE indisvalid
  UNION ALL
  SELECT 'constraint', name, regexp_replace(pg_get_constraintdef(k.oid), ' NOT VALID$', '') || ' ON ' || name, ''
  FROM relation r JOIN pg_constraint k ON conrelid = r.oid WHERE contype IN ('c', 'f', 'p', 'x')
  UNION ALL
  SELECT 'trigger', name, tgname || ' ON ' || name, pg_get_triggerdef(t.oid)
  FROM relation r JOIN pg_trigger t ON tgrelid = r.oid WHERE NOT tgisinternal
  UNION ALL
  SELECT 'policy', name, polname || ' ON ' || name, concat_ws(' ', polcmd, pg_get_expr(polqual, polrelid), pg_get_expr(polwithcheck, polrelid))
  FROM relation r JOIN pg_policy ON polrelid = r.oid
  UNION ALL
  SELECT 'function', NULL, ${qualified("pronamespace", "proname")} || '(' || pg_get_function_identity_arguments(p.oid) || ')',
    regexp_replace(pg_get_functiondef(p.oid), '\s+', ' ', 'g')
  FROM pg_proc p WHERE prokind IN ('f', 'p') AND ${isUsersSchema("pronamespace")} AND ${isUsersOwn("pg_proc", "p.oid")}
  UNION ALL
  SELECT 'type', NULL, ${qualified("typnamespace", "typname")},
    concat_ws(' ', (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumlabel) FROM pg_enum WHERE enumtypid = t.oid),
      format_type(nullif(typbasetype, 0), typtypmod),
      (SELECT string_agg(pg_get_constraintdef(oid), ' ' ORDER BY conname) FROM pg_constraint WHERE contypid = t.oid))
  FROM pg_type t WHERE typtype IN ('e', 'd') AND ${isUsersSchema("typnamespace")} AND ${isUsersOwn("pg_type", "t.oid")}
  UNION ALL
  SELECT 'sequence', NULL, ${qualified("relnamespace", "relname")}, '' FROM pg_class c
  WHERE relkind = 'S' AND ${isUsersSchema("relnamespace")}
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype IN ('a', 'i', 'e'))
  UNION ALL
  SELECT 'extension', NULL, extname, '' FROM pg_extension`;

export async function describeSchema(ask: Ask): Promise<SchemaPart[]> {
  const rows = await ask<SchemaPart>(`BEGIN; SET LOCAL search_path = public; ${PARTS}; COMMIT`, 60_000);
  return rows.map(({ table, ...part }) => ({ ...part, ...(table && { table }) }));
}
