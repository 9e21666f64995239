/** Reads `effects`, which has one form under `expect` and under `recorded`. */
import * as z from "zod";
import { changesElsewhere, hasEffects } from "../../criteria/effects.js";
import { ROW_CHANGES } from "../../effects/judge.js";
import type { PinnedEffects, PinnedRows, RowSummary } from "../../model/effect.js";
import { checkTemplates, findDependency, PLACEHOLDER_NAMES } from "../../schema/names.js";
import { errorAt, type Place, within, withNames } from "../../schema/place.js";
import { json, requestLine, splitRequestLine } from "../../schema/values.js";
import { describeRequest } from "../../util/http.js";
import { isObject, type Json, type JsonObject } from "../../util/json.js";
import { lowerCaseKeys, mapValues } from "../../util/objects.js";
import { suggest } from "../../util/text.js";

const BODIES = ["json", "form", "multipart", "text", "bytes"];

const CALL_KEYS = {
  http: ["request", "count", ...BODIES, "idempotency-key", "headers"],
  command: ["args", ...BODIES],
  smtp: ["from", "to", "subject", "text", "links", "cc", "bcc", "attachments"],
};

/** What lies below a dependency's name goes by its type, so it is checked as it is read. */
export const effectsSchema = z.record(z.string(), json, "must be a mapping by dependency. Write {} for no effects");

function mappingAt(value: Json, place: Place, example: string, keys?: string[]): JsonObject {
  if (!isObject(value)) throw errorAt(place, `This must be a mapping, such as ${example}.`);
  const stray = keys && Object.keys(value).find((key) => !keys.includes(key));
  if (stray) throw errorAt(within(place, stray), `Unknown key "${stray}". ${suggest(stray, keys)}`);
  return value;
}

function readSummary(raw: Json, place: Place): RowSummary {
  const { count, columns, each } = mappingAt(raw, place, "{ count: 20 }, or a list of rows", [
    "count",
    "columns",
    "each",
  ]);
  if (!/^\d+$/.test(String(count)))
    throw errorAt(place, '"count" must be a whole number.', "Single rows go in a list: [{ amount: 5 }].");
  if (columns !== undefined && !Array.isArray(columns))
    throw errorAt(within(place, "columns"), '"columns" must be a list of names.');
  return {
    count: Number(count),
    ...(columns && { columns: columns.map(String) }),
    ...(each !== undefined && { each: mappingAt(each, within(place, "each"), "{ status: paid }") }),
  };
}

function readRows(raw: Json, place: Place): PinnedRows {
  return mapValues(mappingAt(raw, place, "{ added: [{ amount: 5 }] }", ROW_CHANGES), (rows, kind) => {
    const here = within(place, kind);
    if (isObject(rows) && !Object.hasOwn(rows, "count"))
      throw errorAt(here, `"${kind}" must be a list of rows, or have a "count".`, "Put [ and ] round a single row.");
    return Array.isArray(rows)
      ? rows.map((row, index) => mappingAt(row, within(here, index), "{ amount: 5 }"))
      : readSummary(rows, here);
  });
}

function readCall(raw: Json, place: Place, keys: string[]): JsonObject {
  const example = keys.includes("args") ? "{ args: [-t] }" : "{ to: ada@example.com }";
  const call = mappingAt(raw, place, keys.includes("request") ? "{ request: POST /charges }" : example, keys);
  const { request, args, headers, count } = call;
  if (count !== undefined && (!Number.isInteger(count) || request === undefined)) {
    throw errorAt(within(place, "count"), '"count" must be a whole number, beside a "request".');
  }
  if (args !== undefined && !Array.isArray(args)) throw errorAt(within(place, "args"), '"args" must be a list.');
  if (request !== undefined && !requestLine.safeParse(request).success) {
    throw errorAt(within(place, "request"), '"request" must be a method and a path, such as POST /charges.');
  }
  return {
    ...call,
    ...(request !== undefined && { request: describeRequest(splitRequestLine(String(request))) }),
    ...(headers !== undefined && {
      headers: lowerCaseKeys(mappingAt(headers, within(place, "headers"), "{ accept: text/csv }")),
    }),
  };
}

function readByShape(raw: Json, place: Place, callKeys: string[]): PinnedEffects[string] {
  if (Array.isArray(raw)) return raw.map((call, index) => readCall(call, within(place, index), callKeys));
  return mapValues(mappingAt(raw, place, "{ orders: { added: [] } }, or a list of calls"), (rows, table) =>
    readRows(rows, within(place, table)),
  );
}

/** A recording may name a dependency that is gone, since it has to load if it is to be recorded again. */
export function readRecordedEffects(raw: JsonObject, place: Place): PinnedEffects {
  checkTemplates(withNames(place, PLACEHOLDER_NAMES));
  const callKeys = Object.values(CALL_KEYS).flat();
  return mapValues(raw, (own, name) => readByShape(own, within(place, name), callKeys));
}

function describeForm(type: string): string {
  if (type === "postgres" || type === "redis") return "tables, such as { orders: { added: [{ sku: A1 }] } }";
  if (type === "s3") return "its objects, such as { objects: { added: [{ key: a.png }] } }";
  return 'a list of calls, each starting with "- "';
}

export function readExpectedEffects(raw: JsonObject, place: Place): PinnedEffects {
  return mapValues(raw, (own, name) => {
    const here = within(place, name);
    const dependency = findDependency(name, here);
    const { type } = dependency;
    if (!hasEffects(dependency)) {
      throw errorAt(here, `The effects on ${name} cannot be read: those of the type ${type} are not.`);
    }
    const isNothing = typeof own === "object" && own !== null && Object.keys(own).length === 0;
    if (!isNothing && Array.isArray(own) !== changesElsewhere(dependency)) {
      throw errorAt(here, `The effects on ${name} must be ${describeForm(type)}.`);
    }
    return readByShape(own, here, CALL_KEYS[type === "command" || type === "smtp" ? type : "http"]);
  });
}
