import type { Part } from "../part.js";
import { type Dialect, withVocabularies } from "./dialects.js";

const byMetaSchema = new WeakMap<object, Dialect>();

/** The meta-schema that a schema's own `$schema` names, if the document holds a copy. */
function metaSchemaOf({ scope: { custom }, document }: Part): Part | undefined {
  return custom && document.find(custom);
}

/** The dialect that a schema is written in. One that is unknown counts as the dialect around it. */
export function dialectOf(schema: Part): Dialect {
  const meta = metaSchemaOf(schema);
  if (!meta) return schema.scope.dialect;
  const base = meta.scope.dialect;
  const listed = meta.get("$vocabulary").children();
  if (listed.length === 0) return base;
  const addresses = listed.map(({ key }) => key);
  const dialect = byMetaSchema.get(Object(meta.value)) ?? withVocabularies(base, meta.scope.address, addresses);
  byMetaSchema.set(Object(meta.value), dialect);
  return dialect;
}

/** The `$schema` in force, if what it means cannot be known. */
export function unknownDialectOf(schema: Part): Part | undefined {
  return metaSchemaOf(schema) ? undefined : schema.scope.custom;
}
