/** An item of `recorded.queries` as a file has it: `indexed: select orders where id`, or `scan: select plans @3f9a01bc`. */
import * as z from "zod";
import { FINGERPRINT_LENGTH } from "../../criteria/query-pins.js";
import type { QueryPin } from "../../model/query.js";
import { errorAt, type Place, within } from "../../schema/place.js";
import { flag, mapping, words } from "../../schema/values.js";
import type { LimitSize } from "../../util/sql/limits.js";
import { readOutline, writeOutline } from "../../util/sql/outline-text.js";

const EXAMPLE =
  'Write it as `indexed: "select orders where status, user_id; limit"`, or run `firedrill record` without it.';

export const writtenPin = mapping({
  indexed: z
    .union([words, z.boolean()], "must be text, such as select orders where id")
    .optional()
    .describe("The tables, filter columns and limit of a query that has a usable index. Beside `sql`, true or false."),
  scan: words.optional().describe("The same, of a query that scans a table."),
  sql: words.optional().describe("A query's whole shape. `record` writes a line in its place."),
});

type WrittenPin = z.output<typeof writtenPin>;

function readLine(text: string, indexed: boolean, place: Place): QueryPin {
  const refuse = (cause: string): Error => errorAt(place, `This recorded query cannot be read. ${cause}`, EXAMPLE);
  const [, line = text, fingerprint] = /^(.*)@(\w*)\s*$/s.exec(text) ?? [];
  const [, unsized = line, size] = /^(.*;\s*limit)\s+(1|n|all)\s*$/s.exec(line) ?? [];
  const outline = { ...readOutline(unsized, refuse), ...(size && { limitSize: size as LimitSize }), indexed };
  if (fingerprint === undefined) return outline;
  if (fingerprint.length === FINGERPRINT_LENGTH && /^[\da-f]+$/.test(fingerprint)) return { ...outline, fingerprint };
  throw refuse(`Expected ${FINGERPRINT_LENGTH} hexadecimal digits after \`@\`.`);
}

export function readPin({ indexed, scan, sql }: WrittenPin, place: Place): QueryPin {
  if (sql !== undefined && scan === undefined) {
    const { data } = flag.safeParse(indexed);
    if (data !== undefined) return { sql, indexed: data };
    const cause = indexed === undefined ? "is missing" : 'must be true or false beside "sql"';
    throw errorAt(within(place, "indexed"), `"indexed" ${cause}.`);
  }
  if (typeof indexed === "string" && scan === undefined) return readLine(indexed, true, within(place, "indexed"));
  if (scan !== undefined && (indexed ?? sql) === undefined) return readLine(scan, false, within(place, "scan"));
  throw errorAt(place, 'A recorded query is one line of text, under either "indexed" or "scan".', EXAMPLE);
}

export function lineOf(pin: QueryPin): string {
  if ("sql" in pin) return pin.sql;
  return [writeOutline(pin), pin.limitSize, pin.fingerprint && `@${pin.fingerprint}`].filter(Boolean).join(" ");
}

export function writePin(pin: QueryPin): WrittenPin {
  return "sql" in pin ? pin : { [pin.indexed ? "indexed" : "scan"]: lineOf(pin) };
}
