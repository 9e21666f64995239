/** Names that tell one queue of a store from another, and outlast a restart of its worker. */
import type { SqlRequest } from "../../model/call.js";
import { unique } from "../../util/group.js";

/** A process's id, or a random one. */
const ID = /[\da-f][\da-f-]{7,}|\d{3,}/gi;

/** A few words with no digit, so neither a time nor a worker's id. */
const WORDS = /^[a-z][a-z_.:/-]{1,60}$/i;

/** Some workers shuffle them for each call. */
export function nameOfKeys(keys: string[]): string {
  return unique(keys.map((key) => key.replace(ID, "*")))
    .sort()
    .join(", ");
}

/** One table may hold many queues, and then a poll says which it wants, in its text or in its values. */
export function nameOfRows(table: string, { sql = "", values = [] }: SqlRequest): string {
  const literals = [...sql.matchAll(/'([^']*)'/g)].map(([, text = ""]) => text);
  const given = values.flatMap((value) => (typeof value === "string" ? value.split(/[{}",]/) : []));
  const words = unique([...literals, ...given].filter((text) => WORDS.test(text))).sort();
  return words.length > 0 ? `${table} (${words.join(", ")})` : table;
}
