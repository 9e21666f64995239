import { escapeTemplate, writeTemplate } from "../../core/template.js";
import {
  describePath,
  equalJson,
  isObject,
  type Json,
  type JsonObject,
  type JsonPath,
  member,
  stringifyJson,
} from "../../util/json.js";
import { matchesLeaf, unorderedAdvice } from "../json.js";
import { selection } from "../select.js";
import { type Both, mapBoth, nameOfWhole } from "./known.js";
import { leafPatterns, typedPlaceholder } from "./leaf.js";
import { type Noise, stillHolds } from "./noise.js";
import { compareOrder } from "./order.js";

/** Each key of either object as it is pinned, with its spelling in each run. A key may be a captured id. */
function pairKeys(objects: Both<JsonObject>, { knowns, redactor }: Noise): Map<string, Both<string>> {
  const pairs = new Map<string, Both<string>>();
  for (const run of [0, 1] as const) {
    for (const key of Object.keys(objects[run])) {
      const known = knowns.findLast(({ values }) => values[run] === key && nameOfWhole(values, [], knowns));
      if (known) pairs.set(writeTemplate([{ name: known.name }]), mapBoth(known.values, String));
      else if (redactor.find(key).length === 0) pairs.set(escapeTemplate(key), [key, key]);
    }
  }
  return pairs;
}

/** One pattern for two documents. A leaf that the step has pinned, and that still fits both, is kept as it is. */
export function jsonPattern(documents: Both<Json>, noise: Noise): Json {
  const { step } = noise;
  const isIgnored = selection(step.ignore, ...documents);
  const isUnordered = selection(step.unordered, documents[0]);
  const leafPattern = leafPatterns(documents[0], noise);

  function flaky(path: JsonPath, values: Both<Json | undefined>, hint?: string): null {
    const [wanted, got] = mapBoth(values, (value) => (value === undefined ? "(missing)" : stringifyJson(value)));
    noise.flaky.push({ where: describePath(path), wanted, got, hint });
    return null;
  }

  function pattern(values: Both<Json>, old: Json | undefined, path: JsonPath): Json {
    const [a, b] = values;
    const isLeaf = old !== undefined && !isObject(old) && !Array.isArray(old);
    if (isLeaf && stillHolds(String(old), noise, (run, scope) => matchesLeaf(old, values[run], scope))) return old;
    if (isIgnored(path)) return typedPlaceholder(values);
    if (isObject(a) && isObject(b)) return objectPattern([a, b], isObject(old) ? old : {}, path);
    if (Array.isArray(a) && Array.isArray(b)) return arrayPattern([a, b], Array.isArray(old) ? old : [], path);
    const leaf = leafPattern(values, path);
    return leaf === undefined ? flaky(path, values) : leaf;
  }

  function objectPattern(objects: Both<JsonObject>, old: JsonObject, path: JsonPath): Json {
    const entries = [...pairKeys(objects, noise)].flatMap(([pinned, keys]): [string, Json][] => {
      const [a, b] = mapBoth(objects, (object, run) => member(object, keys[run]));
      const inner = [...path, keys[0]];
      if (a !== undefined && b !== undefined) return [[pinned, pattern([a, b], member(old, pinned), inner)]];
      if (!isIgnored(inner)) flaky(inner, [a, b]);
      return [];
    });
    return Object.fromEntries(entries);
  }

  function arrayPattern(arrays: Both<Json[]>, old: Json[], path: JsonPath): Json {
    const [a, b] = arrays;
    if (a.length !== b.length) return flaky(path, arrays);
    const order = equalJson(a, b) ? undefined : compareOrder(arrays);
    if (order?.shuffled && !isUnordered(path)) {
      return flaky(path, arrays, `The order differs. If it does not matter, ${unorderedAdvice(path)}.`);
    }
    const partners = isUnordered(path) ? order?.partners : undefined;
    return a.map((item, i) => pattern([item, b[partners?.[i] ?? i] ?? null], old[i], [...path, i]));
  }

  return pattern(documents, step.recorded?.json, []);
}
