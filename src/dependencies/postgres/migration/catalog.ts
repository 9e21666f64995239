/** Pieces of SQL that the readers of the catalog share. */

/** Tells whether the schema with this OID is the user's. */
export function isUsersSchema(oid: string): string {
  return `${oid} IN (SELECT oid FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema')`;
}

/** The name of a thing in that schema, as findings have it. */
export function qualified(schemaOid: string, name: string): string {
  return `concat_ws('.', (SELECT nullif(nspname, 'public') FROM pg_namespace WHERE oid = ${schemaOid}), ${name})`;
}

/** An extension's own objects are as it makes them. */
export function isUsersOwn(catalog: string, oid: string): string {
  return `NOT EXISTS (SELECT FROM pg_depend WHERE classid = '${catalog}'::regclass AND objid = ${oid} AND deptype = 'e')`;
}
