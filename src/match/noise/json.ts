import {
  describePath,
  isNumber,
  isObject,
  type Json,
  type JsonObject,
  type JsonPath,
  mapLeaves,
  member,
  stringifyJson,
} from "../../model/json.js";
import type { Difference } from "../../model/observation.js";
import type { Redactor } from "../../model/redactor.js";
import { type Scope, writeTemplate } from "../../model/template.js";
import { equalJson, matchesLeaf } from "../json.js";
import { selection } from "../select.js";
import { matchesText } from "../text-pattern.js";
import { isMeasurement, isNearNow } from "./clock.js";
import { type Both, type Known, nameOfWhole, putBack } from "./known.js";
import { generaliseText, placeholderFor } from "./text.js";

export interface Noise {
  knowns: Known[];
  scopes: Both<Scope>;
  redactor: Redactor;
  now: number;
  /** Collects what differs between the recordings and is not noise. */
  flaky: Difference[];
}

export interface JsonNoise extends Noise {
  ignore?: string[];
  unordered?: string[];
  /** The step's own captures. Pinning one of those values as `vars.X` would compare it with itself. */
  captured?: string[];
}

const STATUS_KEY = /^(status|state|health|statuscode|httpstatus|code|result|outcome)$/;
const ID_KEY = /^id$|_id$|[a-z]I[dD]$/;

const named = (name: string): string => writeTemplate([{ name }]);

/** One pattern for two texts, with known values put back and noise masked. */
export function textPattern(texts: Both<string>, key: string, where: string, noise: Noise): string {
  const pattern = generaliseText(putBack(texts, key, noise.knowns, noise.redactor), noise.now);
  if (pattern === undefined)
    noise.flaky.push({ where, wanted: JSON.stringify(texts[0]), got: JSON.stringify(texts[1]) });
  const fits =
    pattern !== undefined && noise.scopes.every((scope, run) => matchesText(pattern, texts[run] ?? "", scope));
  return fits ? pattern : named("any.string");
}

function typedPlaceholder([a, b]: Both<Json>): string {
  if (typeof a === "string" && typeof b === "string") return writeTemplate([placeholderFor([a, b])]);
  return named(isNumber(a) && isNumber(b) ? "any.number" : "any.value");
}

/** How alike two items are, for pairing those of an array whose order is free. */
function leavesOf(value: Json): Set<string> {
  const leaves = new Set<string>();
  mapLeaves(value, (leaf, path) => leaves.add(`${path}=${stringifyJson(leaf)}`).size);
  return leaves;
}

/** For each item of the first array, the index of the most similar one in the second. */
function mostSimilar([first, second]: Both<Json[]>): number[] {
  const left = second.map((item, index) => ({ index, leaves: leavesOf(item) }));
  return first.map((item) => {
    const leaves = [...leavesOf(item)];
    const scores = left.map((other) => leaves.filter((leaf) => other.leaves.has(leaf)).length);
    const best = scores.reduce((top, score, i) => (score > (scores[top] ?? 0) ? i : top), 0);
    return left.splice(best, 1)[0]?.index ?? 0;
  });
}

/** One pattern for two documents. A leaf of `previous` that still fits both is kept as it is. */
export function jsonPattern(documents: Both<Json>, previous: Json | undefined, noise: JsonNoise): Json {
  const isIgnored = selection(noise.ignore, ...documents);
  const isUnordered = selection(noise.unordered, documents[0]);
  const isCaptured = selection(noise.captured, documents[0]);

  function flaky(path: JsonPath, [a, b]: Both<Json | undefined>, hint?: string): null {
    const show = (value: Json | undefined): string => (value === undefined ? "(missing)" : stringifyJson(value));
    noise.flaky.push({ where: describePath(path), wanted: show(a), got: show(b), hint });
    return null;
  }

  function pattern(values: Both<Json>, old: Json | undefined, path: JsonPath): Json {
    const [a, b] = values;
    const isLeaf = old !== undefined && !isObject(old) && !Array.isArray(old);
    if (isLeaf && noise.scopes.every((scope, run) => matchesLeaf(old, values[run] ?? null, scope))) return old;
    if (isIgnored(path)) return typedPlaceholder(values);
    if (isObject(a) && isObject(b)) return objectPattern([a, b], isObject(old) ? old : {}, path);
    if (Array.isArray(a) && Array.isArray(b)) return arrayPattern([a, b], Array.isArray(old) ? old : [], path);
    return leafPattern(values, path);
  }

  function objectPattern(objects: Both<JsonObject>, old: JsonObject, path: JsonPath): Json {
    const keys = objects.map((object) => Object.keys(object));
    const entries = [...new Set(keys.flat())].flatMap((key): [string, Json][] => {
      const [a, b] = [member(objects[0], key), member(objects[1], key)];
      if (a !== undefined && b !== undefined) {
        const pinnedKey = writeTemplate([key]);
        const hidden = noise.redactor.find(key).length > 0;
        return hidden ? [] : [[pinnedKey, pattern([a, b], member(old, pinnedKey), [...path, key])]];
      }
      if (!isIgnored([...path, key])) flaky([...path, key], [a, b]);
      return [];
    });
    return Object.fromEntries(entries);
  }

  function arrayPattern(arrays: Both<Json[]>, old: Json[], path: JsonPath): Json {
    const [a, b] = arrays;
    if (a.length !== b.length) return flaky(path, arrays);
    const partners = equalJson(a, b) ? [...a.keys()] : mostSimilar(arrays);
    if (
      !isUnordered(path) &&
      partners.some((j, i) => j !== i && !equalJson(a[i] ?? null, b[i]) && equalJson(a[i] ?? null, b[j]))
    ) {
      return flaky(path, arrays, `The order differs. If it does not matter, add unordered: ["${describePath(path)}"].`);
    }
    return a.map((item, i) =>
      pattern([item, b[isUnordered(path) ? (partners[i] ?? i) : i] ?? null], old[i], [...path, i]),
    );
  }

  function leafPattern(values: Both<Json>, path: JsonPath): Json {
    const [a, b] = values;
    const key = String(path.findLast((step) => typeof step === "string") ?? "");
    const same = equalJson(a, b);
    const comparable = (typeof a === "string" && typeof b === "string") || (isNumber(a) && isNumber(b));
    if (!comparable) return same ? a : flaky(path, values);

    const name = nameOfWhole(
      values,
      key,
      noise.knowns.filter((known) => !isCaptured(path) || !known.name.startsWith("vars.")),
    );
    if (name) return named(name);
    if (isCaptured(path) && (!same || ID_KEY.test(key))) return typedPlaceholder(values);
    const isState = STATUS_KEY.test(key.replace(/[_-]/g, "").toLowerCase()) && values.every(looksLikeState);
    if (!same && isState) return flaky(path, values);

    if (typeof a === "string" && typeof b === "string") {
      const knowns = noise.knowns.filter((known) => !isCaptured(path) || !known.name.startsWith("vars."));
      const text = textPattern([a, b], key, describePath(path), { ...noise, knowns });
      // On its own, a name or `any.number` stands for a value of that type, and these are strings.
      return noise.scopes.every((scope, run) => matchesLeaf(text, values[run] ?? null, scope))
        ? text
        : named("any.string");
    }
    const volatile = !same || isMeasurement(key) || isNearNow(Number(String(a)), noise.now);
    return volatile || noise.redactor.find(String(a)).length > 0 ? named("any.number") : a;
  }

  return pattern(documents, previous, []);
}

/** A word or an HTTP status, and not a generated code. */
function looksLikeState(value: Json): boolean {
  return /^([1-5]\d\d|[01]|[A-Za-z][a-z_ -]*|[A-Z_]+)$/.test(String(value));
}
