import { isPlaceholder, renderText, type Scope, soleName } from "../core/template.js";
import type { Difference } from "../model/history.js";
import {
  describePath,
  equalJson,
  isNumber,
  isObject,
  type Json,
  type JsonObject,
  type JsonPath,
  keyOf,
  member,
  stringifyJson,
  typeOf,
} from "../util/json.js";
import { kindsOf } from "./candidates.js";
import { pairUp } from "./pairing.js";
import { selection } from "./select.js";
import { matchesText } from "./text-pattern.js";

/** A mere hint is not worth looking for another order of a longer array. */
const HINTED_LENGTH = 50;

export interface JsonMatch {
  scope: Scope;
  /** JSONPaths whose value is free. What was pinned there must still be present, and of the same type. */
  ignore?: string[];
  /** JSONPaths of arrays whose order is free. */
  unordered?: string[];
  /** Gives a value that does not fit its pattern a second chance. */
  alsoFits?(pattern: Json, actual: Json, scope: Scope): boolean;
  /** How a difference shows a value, given the key that it is under. */
  show?(value: Json, key: string): string;
}

/** Whether the difference is only something new in the response. */
export function isAddition({ wanted }: Difference): boolean {
  return wanted === undefined;
}

/** Whether `actual` fits a scalar pattern. */
export function matchesLeaf(pattern: Json, actual: Json, scope: Scope): boolean {
  if (typeof pattern !== "string") return equalJson(pattern, actual);
  const name = soleName(pattern);
  if (name === "any.value") return true;
  if (name === "any.number") return isNumber(actual);
  if (name !== undefined && !isPlaceholder(name)) return equalJson(scope(name), actual);
  return typeof actual === "string" && matchesText(pattern, actual, scope);
}

/** Whether an ignored value is of the type that was pinned. A placeholder says for itself what it takes. */
function keepsType(pattern: Json, actual: Json, scope: Scope): boolean {
  const name = typeof pattern === "string" ? soleName(pattern) : undefined;
  if (name === undefined) return typeOf(pattern) === typeOf(actual);
  return !isPlaceholder(name) && typeOf(scope(name)) === typeOf(actual);
}

/** The end of a sentence that says how to free an array's order, in YAML that can be pasted. */
export function unorderedAdvice(path: JsonPath): string {
  return `add unordered: [${JSON.stringify(describePath(path))}]`;
}

/** Every difference between a pattern and a value. A key that only the value has is an addition. */
export function compareJson(pattern: Json, actual: Json, match: JsonMatch): Difference[] {
  const { scope, ignore, unordered, alsoFits, show = stringifyJson } = match;
  const isIgnored = selection(ignore, actual);
  const isUnordered = selection(unordered, actual);

  function compare(wanted: Json, got: Json, path: JsonPath): Difference[] {
    if (isIgnored(path) && keepsType(wanted, got, scope)) return [];
    if (isObject(wanted) && isObject(got)) return compareObjects(wanted, got, path);
    if (Array.isArray(wanted) && Array.isArray(got)) return compareArrays(wanted, got, path);
    if (matchesLeaf(wanted, got, scope) || alsoFits?.(wanted, got, scope)) return [];
    return [{ where: describePath(path), wanted: show(wanted, keyOf(path)), got: show(got, keyOf(path)) }];
  }

  function compareObjects(wanted: JsonObject, got: JsonObject, path: JsonPath): Difference[] {
    const pinned = new Map(Object.entries(wanted).map(([key, item]) => [renderText(key, scope), item]));
    const changed = [...pinned].flatMap(([key, item]) => {
      const other = member(got, key);
      if (other !== undefined) return compare(item, other, [...path, key]);
      return [{ where: describePath([...path, key]), wanted: show(item, key) }];
    });
    const added = Object.entries(got)
      .filter(([key]) => !pinned.has(key) && !isIgnored([...path, key]))
      .map(([key, item]) => ({ where: describePath([...path, key]), got: show(item, key) }));
    return [...changed, ...added];
  }

  function compareArrays(wanted: Json[], got: Json[], path: JsonPath): Difference[] {
    const whole = (hint?: string): Difference[] => [
      { where: describePath(path), wanted: show(wanted, keyOf(path)), got: show(got, keyOf(path)), hint },
    ];
    const compareItems = (i: number, j: number): Difference[] =>
      compare(wanted[i] ?? null, got[j] ?? null, [...path, j]);
    if (wanted.length !== got.length) {
      // Side by side, two long arrays also differ in whatever is ignored or added, which buries the item that matters.
      const isLong = wanted.length > HINTED_LENGTH && !isUnordered(path);
      const first = isLong ? wanted.findIndex((_, i) => i < got.length && !compareItems(i, i).every(isAddition)) : -1;
      const place = first < 0 ? "" : ` The first item that differs is ${describePath([...path, first])}.`;
      return whole(`Its length is ${got.length}, not ${wanted.length}.${place}`);
    }

    // Comparing an item with its own place again would double the work at each level of nesting.
    const byItem: Difference[][] = [];
    const inPlace = (i: number): Difference[] => {
      byItem[i] ??= compareItems(i, i);
      return byItem[i];
    };
    const inOrder = (): Difference[] => wanted.flatMap((_, i) => inPlace(i));
    const isInOrder = wanted.every((_, i) => inPlace(i).every(isAddition));
    if (isInOrder || (wanted.length > HINTED_LENGTH && !isUnordered(path))) return inOrder();

    const item = (i: number, j: number): Difference[] => (i === j ? inPlace(i) : compareItems(i, j));
    const kinds = kindsOf(wanted, got, { scope, isIgnored: (inner) => isIgnored([...path, ...inner]) });
    const partners = pairUp(wanted.length, (i, j) => item(i, j).every(isAddition), kinds);
    if (isUnordered(path)) return partners ? partners.flatMap((j, i) => item(i, j)) : whole();
    return partners ? whole(`Only the order differs. If it does not matter, ${unorderedAdvice(path)}.`) : inOrder();
  }

  return compare(pattern, actual, []);
}
