import type { Extensions } from "@electric-sql/pglite";

/** The extensions that migrations commonly create. Each one that is offered adds to the start-up time. */
const NAMES = ["btree_gin", "btree_gist", "citext", "hstore", "ltree", "pg_trgm", "pgcrypto", "unaccent", "uuid_ossp"];

export async function loadExtensions(): Promise<Extensions> {
  const modules: Extensions[] = await Promise.all(NAMES.map((name) => import(`@electric-sql/pglite/contrib/${name}`)));
  return Object.assign({}, ...modules);
}
