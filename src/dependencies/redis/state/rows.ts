/** A key's change as rows: one for a string or for a hash with named fields, and one for each member of anything else. */
import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { parseJson } from "../../../core/parse-json.js";
import type { RowEffect } from "../../../model/effect.js";
import { groupBy, unique } from "../../../util/group.js";
import { equalJson, type Json, type JsonObject, member, stringifyJson } from "../../../util/json.js";
import type { Value } from "./client.js";
import type { Held } from "./keys.js";
import type { KeyChange } from "./mirror.js";

/** In bytes. A longer value is known by its hash. */
const LONGEST_VALUE = 64 * 1024;

/** A word or a few, and no id that happens to have no digit. */
const FIXED = /^(?![a-f]{6,}$)(?=.{0,32}$)(_*[A-Za-z][a-z]*([A-Z][a-z]+|[_-][a-z]+)*|[A-Z_]+|v\d+|)$/;

/** These tell one row of a table from another. */
const KEY_COLUMNS = ["key", "field", "member"];

function textOf(value: Value): string {
  const bytes = Buffer.from(String(value), "latin1");
  if (bytes.length > LONGEST_VALUE)
    return `${bytes.length} bytes, sha256 ${createHash("sha256").update(bytes).digest("hex")}`;
  return isUtf8(bytes) ? bytes.toString() : `\\x${bytes.toString("hex")}`;
}

/** Redis has only text, so a number or a document is known by its look. */
function jsonOf(value: Value): Json {
  const text = textOf(value);
  if (Number.isFinite(Number(text)) && String(Number(text)) === text) return Number(text);
  const parsed = /^[[{]/.test(text) ? parseJson(text) : undefined;
  return parsed && "json" in parsed ? parsed.json : text;
}

/** A last part that follows a name is taken for an id, since a short random one may look like any word. */
const LAST_AFTER_NAME = /(?<=\w:)[^:/|#{}*]+$/;

/** What keys of one kind have in common: `cart:*` for `cart:42` and `cart:ada`, and `order_*` for `order_42`. */
export function patternOf(key: string): string {
  const masked = (part: string, at: number): string =>
    FIXED.test(part) ? part : `${(at === 0 && /^[a-z]{3,}[_-]/.exec(part)?.[0].replace(/^[a-f]{6,}.$/, "")) || ""}*`;
  return (
    textOf(key)
      .replace(key.includes(":") ? /[^:/|#{}]+/g : /[^./|#{}]+/g, masked)
      .replace(LAST_AFTER_NAME, "*") || "*"
  );
}

function pairsIn(flat: Value[]): [string, Json][] {
  return flat.flatMap((name, i): [string, Json][] => (i % 2 === 0 ? [[textOf(name), jsonOf(flat[i + 1] ?? "")]] : []));
}

/** Empty unless it is a hash. */
export function fieldsOf(held: Held | undefined): JsonObject {
  return held?.type === "hash" ? Object.fromEntries(pairsIn(held.content)) : {};
}

/** A hash whose fields are ids is a table of its own. */
function isRecord({ before, after }: KeyChange): boolean {
  const fields = [before, after].flatMap((held) => (held?.type === "hash" ? pairsIn(held.content) : []));
  return fields.every(([name]) => FIXED.test(name) && ![...KEY_COLUMNS, "expires"].includes(name));
}

/** Each with what tells it from the key's other rows. */
function rowsIn(held: Held | undefined, change: KeyChange): [id: string, JsonObject][] {
  if (!held) return [];
  const { type, content, expiresAt, dump } = held;
  const expires = expiresAt > 0;
  if (type === "hash" && isRecord(change)) return [["", { ...Object.fromEntries(pairsIn(content)), expires }]];
  if (type === "hash") return pairsIn(content).map(([field, value]) => [field, { field, value }]);
  if (type === "zset") return pairsIn(content).map(([name, score]) => [name, { member: name, score }]);
  if (type === "list" || type === "set") return content.map((item) => [String(item), { member: jsonOf(item) }]);
  if (type !== "stream") return [["", { value: jsonOf(content[0] ?? dump), expires }]];
  return content.map((entry) => {
    const [id, fields] = Array.isArray(entry) ? entry : [];
    return [String(id), { entry: Object.fromEntries(pairsIn(Array.isArray(fields) ? fields : [])) }];
  });
}

export type KeyRow = Pick<RowEffect, "kind" | "row" | "before">;

function changed(was: JsonObject, now: JsonObject): KeyRow[] {
  const names = unique([...Object.keys(was), ...Object.keys(now)]);
  const cellsOf = (row: JsonObject, some: string[]): JsonObject =>
    Object.fromEntries(some.map((name) => [name, member(row, name) ?? null]));
  const differing = names.filter((name) => !equalJson(member(was, name) ?? null, member(now, name) ?? null));
  return differing.length > 0 ? [{ kind: "changed", row: cellsOf(now, names), before: cellsOf(was, differing) }] : [];
}

/** The order of a list is not among them. */
export function rowsOf(change: KeyChange): KeyRow[] {
  const [was, now] = [change.before, change.after].map((held) =>
    groupBy(rowsIn(held, change), ([id]) => stringifyJson([held?.type ?? "", id])),
  );
  return unique([...(was?.keys() ?? []), ...(now?.keys() ?? [])]).flatMap((id) => {
    const [old = [], fresh = []] = [was, now].map((side) => side?.get(id)?.map(([, row]) => row));
    const whole = (kind: KeyRow["kind"], rows: JsonObject[]): KeyRow[] =>
      rows.map((row) => ({ kind, row, before: {} }));
    const [first, second] = [old[0], fresh[0]];
    return [
      ...(first && second ? changed(first, second) : []),
      ...whole("added", fresh.slice(old.length)),
      ...whole("removed", old.slice(fresh.length)),
    ];
  });
}

/** The entries of a stream that a worker has taken since, and not yet acknowledged. */
export function pendingOf({ before, after }: KeyChange): KeyRow[] {
  const taken = (after?.pending ?? []).filter((id) => !before?.pending.includes(id));
  return taken.map((id) => ({ kind: "added", row: { member: id }, before: {} }));
}

/** A job has no `key`, since its id is a matter of how many came before it. */
export function effectOf(dependency: string, table: string, { kind, row, before }: KeyRow, key?: string): RowEffect {
  const whole = key === undefined ? row : { key: textOf(key), ...row };
  const columns = Object.keys(whole).map((name) => ({
    name,
    isKey: KEY_COLUMNS.includes(name),
    isGenerated: false,
    default: ["expires", "delayed"].includes(name) ? false : null,
  }));
  return { kind, dependency, table: { name: table, columns }, row: whole, before, count: 1 };
}
