/** What the catalog says of the tables that changed. */
import { parseJson } from "../../../core/parse-json.js";
import type { Column, Table } from "../../../model/effect.js";
import type { Json } from "../../../util/json.js";
import type { Ask } from "../own-connection.js";

/** A table, with those of its partitions that changed. One that has none is its own. */
export interface ChangedTable {
  table: Table;
  parts: { oid: string; type: string }[];
  /** The columns that can be written: all but the computed ones. */
  stored: string[];
}

interface CatalogColumn extends Pick<Column, "name" | "isKey" | "isGenerated"> {
  references: string | null;
  isComputed: boolean;
  /** Its default as SQL, if that calls no function. */
  constant: string | null;
}

interface CatalogTable {
  name: string;
  parts: ChangedTable["parts"];
  columns: CatalogColumn[] | null;
}

const nameOf = (oid: string): string => `(
  SELECT CASE nspname WHEN 'public' THEN '' ELSE nspname || '.' END || relname
  FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE pg_class.oid = ${oid})`;

/** The primary key, or else the oldest unique index that holds for every row. */
const KEY = `
  SELECT indkey[0:indnkeyatts - 1] FROM pg_index
  WHERE indrelid = root AND indisunique AND indpred IS NULL AND indexprs IS NULL AND NOT EXISTS (
    SELECT FROM pg_attribute WHERE attrelid = root AND attnum = ANY (indkey[0:indnkeyatts - 1]) AND NOT attnotnull)
  ORDER BY indisprimary DESC, indexrelid LIMIT 1`;

/** In a parsed expression, a `funcformat` of 1 or 2 is a cast. */
const COLUMNS = `
  SELECT json_agg(json_build_object(
    'name', attname,
    'isKey', coalesce(attnum = ANY (key), false),
    'isGenerated', attidentity <> '' OR attgenerated <> '' OR coalesce(pg_get_expr(adbin, adrelid) ~* '(nextval|uuid|random|ulid|nanoid)\\w*\\(', false),
    'isComputed', attgenerated <> '',
    'constant', CASE WHEN attgenerated = '' AND adbin::text !~ 'funcformat [03]|SQLVALUEFUNCTION'
      THEN format('(%s)::%s', pg_get_expr(adbin, adrelid), format_type(atttypid, atttypmod)) END,
    'references', (
      SELECT ${nameOf("confrelid")} FROM pg_constraint
      WHERE conrelid = root AND contype = 'f' AND conparentid = 0 AND attnum = ANY (conkey)
      ORDER BY cardinality(conkey), conname LIMIT 1)
  ) ORDER BY attnum)
  FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
  WHERE attrelid = root AND attnum > 0 AND NOT attisdropped`;

function describing(oids: string[]): string {
  return `
    SELECT ${nameOf("root")} AS name, parts, (${COLUMNS}) AS columns FROM (
      SELECT coalesce(pg_partition_root(c.oid)::oid, c.oid) AS root,
        json_agg(json_build_object('oid', c.oid, 'type', format('%I.%I', nspname, relname))) AS parts
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid IN (${oids.join()}) GROUP BY 1
    ) changed LEFT JOIN LATERAL (${KEY}) k (key) ON true ORDER BY 1`;
}

/** Describes tables, and remembers the value of each default that it has had to work out. */
export class Catalog {
  readonly #constants = new Map<string, Json>();

  constructor(private readonly ask: Ask) {}

  /** A table that has been dropped is left out. */
  async describe(oids: string[]): Promise<ChangedTable[]> {
    const tables = await this.ask<CatalogTable>(describing(oids));
    await this.#evaluate(tables.flatMap(({ columns }) => (columns ?? []).flatMap(({ constant }) => constant ?? [])));
    const columnOf = ({ constant, references, isComputed: _isComputed, ...column }: CatalogColumn): Column => ({
      ...column,
      // Whatever its default is, a foreign key is only of use if somebody sets it.
      isGenerated: column.isGenerated && references === null,
      default: this.#constants.get(constant ?? "") ?? null,
      ...(references !== null && { references }),
    });
    return tables.map(({ name, parts, columns }) => ({
      table: { name, columns: (columns ?? []).map(columnOf) },
      parts,
      stored: (columns ?? []).filter(({ isComputed }) => !isComputed).map((column) => column.name),
    }));
  }

  async names(): Promise<string[]> {
    const tables = await this.ask<{ name: string }>(`
      SELECT ${nameOf("c.oid")} AS name FROM pg_class c
      WHERE relkind IN ('r', 'p') AND NOT relispartition AND relpersistence <> 't'
        AND relnamespace NOT IN ('pg_catalog'::regnamespace, 'information_schema'::regnamespace) ORDER BY 1`);
    return tables.map(({ name }) => name);
  }

  async #evaluate(constants: string[]): Promise<void> {
    const unknown = [...new Set(constants)].filter((sql) => !this.#constants.has(sql));
    if (unknown.length === 0) return;
    const values = unknown.map((sql) => `(to_json(${sql})::text)`);
    const rows = await this.ask<{ column1: string | null }>(`VALUES ${values.join()}`);
    for (const [index, sql] of unknown.entries()) {
      const parsed = parseJson(rows[index]?.column1 ?? "null");
      this.#constants.set(sql, parsed && "json" in parsed ? parsed.json : null);
    }
  }
}
