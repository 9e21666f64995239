/** `expect.absent`. What it finds may be a secret, so it says where that is and never what. */
import type { Concealed } from "../core/concealer.js";
import { messageOf } from "../core/errors.js";
import type { Difference } from "../model/history.js";
import { headerValues, type Response } from "../util/http.js";
import { describePath, isObject, type Json, type JsonPath, keyOf, leavesOf } from "../util/json.js";
import { jsonWithin } from "./secrets/shape.js";
import { locate, valueAt } from "./select.js";

interface Presence {
  where: string;
  value: Json;
  /** The name of its field. */
  field?: string;
}

/** A field of this name at any depth. For one in a string that holds JSON, the place is the string's. */
function fieldsNamed(name: string, value: Json, path: JsonPath): Presence[] {
  if (typeof value === "string") {
    const within = fieldsNamed(name, jsonWithin(value) ?? null, []);
    return within.map((found) => ({ ...found, where: `${found.where} within the text of ${describePath(path)}` }));
  }
  if (Array.isArray(value)) return value.flatMap((item, index) => fieldsNamed(name, item, [...path, index]));
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([key, item]) =>
    key === name
      ? [{ where: describePath([...path, key]), value: item, field: key }]
      : fieldsNamed(name, item, [...path, key]),
  );
}

/** Where the entry matches, or why that cannot be told. */
function search(entry: string, { headers, body }: Response): Presence[] | string {
  if (entry.startsWith("header:")) {
    const name = entry.slice("header:".length);
    return headerValues(headers, name).map((value) => ({ where: `header ${name}`, value }));
  }
  const { json } = body;
  if (json === undefined) return "The body is not JSON, so nothing shows that a field is absent from it.";
  if (!entry.startsWith("$")) return fieldsNamed(entry, json, []);
  try {
    return locate(json, entry).map((path) => ({
      where: describePath(path),
      value: valueAt(json, path) ?? null,
      field: keyOf(path),
    }));
  } catch (error) {
    // The library follows `..` only so deep.
    return `${entry} could not be followed through the body: ${messageOf(error)}`;
  }
}

export function checkAbsent(
  entries: string[],
  response: Response,
): { differences: Difference[]; concealed: Concealed } {
  const results = entries.map((entry) => ({ entry, found: search(entry, response) }));
  const present = results.flatMap(({ found }) => (typeof found === "string" ? [] : found));
  const differences = results.flatMap(({ entry, found }): Difference[] =>
    typeof found === "string"
      ? [{ where: `absent ${entry}`, wanted: "(absent)", got: "(not known)", hint: found }]
      : found.map(({ where }) => ({ where, wanted: "(absent)", got: "(present)" })),
  );
  const leaves = present.flatMap(({ value }) => leavesOf(value).map(({ leaf }) => leaf));
  const values = leaves.filter((leaf) => typeof leaf === "string");
  return { differences, concealed: { values, fields: [...new Set(present.flatMap(({ field }) => field ?? []))] } };
}
