/** Whether a branch's pattern accepts anything that the base's pattern refused. */

import { isPlaceholder, parseTemplate, renderText, soleName } from "../core/template.js";
import { compareJson, matchesLeaf } from "../match/json.js";
import { pairUp } from "../match/pairing.js";
import { selection } from "../match/select.js";
import { describePath, isObject, type Json, type JsonPath, member } from "../util/json.js";
import { type Change, lost } from "./change.js";
import type { Freedom, Policy } from "./policy.js";

/** Stands in for a name's value. Only the same name, or a placeholder that takes any text, matches it. */
const opaque = (name: string): string => `\0${name}\0`;

function placeholdersIn(value: Json): number {
  if (typeof value !== "string") return 0;
  return parseTemplate(value).filter((part) => typeof part !== "string" && isPlaceholder(part.name)).length;
}

/** `record` writes a captured value in the place of a placeholder once the step captures it. */
function namesItsPlaceholders(was: string, now: string): boolean {
  const [before, after] = [parseTemplate(was), parseTemplate(now)];
  const fits = (part: (typeof before)[number], index: number): boolean => {
    const other = after[index];
    if (typeof part === "string" || typeof other !== "object") return part === other;
    if (part.name === "any.timestamp" && other.name === "any.instant") return true;
    return part.name === other.name || (isPlaceholder(part.name) && !isPlaceholder(other.name));
  };
  return before.length === after.length && before.every(fits);
}

/** Whether the scalar pattern `now` is at least as strict as `was`. */
export function keepsLeaf(was: Json, now: Json): boolean {
  if (typeof now !== "string") return matchesLeaf(was, now, opaque);
  if (typeof was !== "string") return false;
  if (namesItsPlaceholders(was, now) || soleName(was) === "any.value") return true;
  const mayNotBeText = ["any.value", "any.number"].includes(soleName(now) ?? "");
  return !mayNotBeText && matchesLeaf(was, renderText(now, opaque), opaque);
}

/** All that `ignore` still asks of a value. */
function hasSameType(was: Json, now: Json): boolean {
  return compareJson(was, now, { scope: opaque, ignore: ["$"] }).length === 0;
}

/** The values of `base` that `branch` no longer pins. `label` is the key that holds both, such as `recorded`. */
export function compareJsonPins(label: string, base: Json, branch: Json, free: Freedom = {}): Change[] {
  const isIgnored = selection(free.ignore, base);
  const isUnordered = selection(free.unordered, base);

  function compare(was: Json, now: Json | undefined, path: JsonPath): Change[] {
    const name = `${label} ${describePath(path)}`;
    if (now === undefined) return [lost(name, was)];
    if (isIgnored(path) && placeholdersIn(was) === 0 && hasSameType(was, now)) return [];
    if (isObject(was) && isObject(now)) {
      return Object.entries(was).flatMap(([key, item]) => compare(item, member(now, key), [...path, key]));
    }
    if (Array.isArray(was) && Array.isArray(now) && was.length === now.length) {
      const item = (i: number, j: number): Change[] => compare(was[i] ?? null, now[j], [...path, i]);
      const inOrder = was.flatMap((_, i) => item(i, i));
      const mayBeShuffled = inOrder.length > 0 && isUnordered(path);
      return mayBeShuffled && pairUp(was.length, (i, j) => item(i, j).length === 0) ? [] : inOrder;
    }
    if (keepsLeaf(was, now)) return [];
    if (placeholdersIn(now) <= placeholdersIn(was)) return [lost(name, was, now)];
    return [{ what: `${name} was replaced by a placeholder`, was, now }];
  }

  return compare(base, branch, []);
}

/** The policy of a JSON body. */
export const pinnedJson: Policy<Json | undefined> = {
  compare(was, now, { name, prefix = "", free }) {
    if (was === undefined) return [];
    return now === undefined ? [lost(name, was)] : compareJsonPins(prefix.trim(), was, now, free);
  },
};

type Headers = Record<string, string | string[]>;

export function compareHeaderPins(label: string, base: Headers = {}, branch: Headers = {}): Change[] {
  return Object.entries(base).flatMap(([name, was]) => {
    const now = Object.hasOwn(branch, name) ? branch[name] : undefined;
    const keeps = (pattern: string, other: string): boolean =>
      keepsLeaf(pattern, other) || (name === "content-type" && pattern === other.split(";")[0]);
    const isKept = [was].flat().every((pattern) => [now ?? []].flat().some((other) => keeps(pattern, other)));
    return isKept ? [] : lost(`${label} header ${name}`, was, now);
  });
}
