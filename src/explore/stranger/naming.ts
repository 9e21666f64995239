/** Where a request names something of the owner's, and the same request for something that does not exist. */

import { namesIn } from "../../core/template.js";
import { wordsIn } from "../../match/words.js";
import type { RequestStep } from "../../model/drill.js";
import type { SeenCall } from "../../model/explore.js";
import { unique } from "../../util/group.js";
import { isNumber, type Json, type JsonObject, type JsonPath, keyOf, leavesOf, mapLeaves } from "../../util/json.js";
import { mapValues } from "../../util/objects.js";
import { touches, withNamesFilled } from "../names-used.js";
import { isOneOfAKind } from "../race/answers.js";
import { isCredential, isSafeguard } from "./credentials.js";
import { plainValue, type Thing } from "./things.js";

/** Far beyond a drill's ids, and within a 32-bit column. */
const FAR = 7_000_000;

/** An id of the same form that nothing has. In a path, that is its last part with a digit, or else its last. */
export function unknownId(value: Json): Json {
  if (isNumber(value)) return Number(value) + FAR;
  if (typeof value !== "string") return value;
  if (/^\d{1,15}$/.test(value)) return String(Number(value) + FAR);
  const parts = value.split("/");
  const found = parts.findLastIndex((part) => /\d/.test(part) && !part.includes(":"));
  const last = found < 0 ? parts.findLastIndex(Boolean) : found;
  if (parts.length > 1) return parts.map((part, index) => (index === last ? unknownId(part) : part)).join("/");
  const other = (char: string): string =>
    /\d/.test(char) ? String((Number(char) + 1) % 10) : char === "a" ? "b" : "a";
  return value.replace(/[a-z\d]{1,3}(?=[^a-z\d]*$)/i, (end) => [...end].map(other).join(""));
}

/** Whether the text speaks of something that lets its holder in, and not of the id of such a thing. */
function isProof(text: string): boolean {
  return isSafeguard(text) || (/token|secret|etag|password/i.test(text) && !/^ids?$/.test(wordsIn(text).at(-1) ?? ""));
}

/** Each captured value in the request, with the name of the header or field that holds it. */
function usesIn({ path, json = null, body, form, multipart, headers }: RequestStep): { name: string; field: string }[] {
  const [route, query = ""] = path.split(/\?(.*)/s);
  const pairs = [query, typeof body === "string" ? body : ""].flatMap((text) => text.split("&"));
  const fields: [string, unknown][] = [
    ["", route],
    ...pairs.map((pair): [string, string] => [/^([\w.[\]-]+)=/.exec(pair)?.[1] ?? "", pair]),
    ...leavesOf(json).map(({ leaf, path: place }): [string, Json] => [keyOf(place), leaf]),
    ...[form, multipart, headers].flatMap((part) => Object.entries(part ?? {})),
  ];
  return fields.flatMap(([field, value]) => namesIn(value).map((name) => ({ name, field })));
}

/**
 * The captured values that the request uses other than to prove who sends it. `earlier` are the steps that may capture
 * them. It goes by where a value comes from and where it is put, since its name can be changed unasked.
 */
export function namedVars(step: RequestStep, earlier: RequestStep[], strangersHeaders: string[]): string[] {
  const captures = earlier.flatMap(({ capture = {} }) => Object.entries(capture));
  const ids = captures.flatMap(([name, source]) => (isProof(source) ? [] : `vars.${name}`));
  const isCredentials = (field: string): boolean =>
    Object.hasOwn(step.headers ?? {}, field) && isCredential(field, strangersHeaders);
  const uses = usesIn(step).filter(({ name, field }) => ids.includes(name) && !isProof(field) && !isCredentials(field));
  return unique(uses.map(({ name }) => name));
}

/** The captured values that guard the request against being forged. */
export function safeguardVars(step: RequestStep): string[] {
  const uses = usesIn(step).filter(({ name, field }) => name.startsWith("vars.") && isSafeguard(field));
  return unique(uses.map(({ name }) => name));
}

/** The request with `vars` in place of those captures, where they guard it against being forged. */
export function withSafeguards(step: RequestStep, vars: Record<string, string> = {}): RequestStep {
  const names = safeguardVars(step);
  const own = (name: string): string | undefined =>
    names.includes(name) ? vars[name.slice("vars.".length)] : undefined;
  return names.some(own) ? withNamesFilled(step, own) : step;
}

/** The request with each id that it spells out, and that is one of the things', replaced by an unknown one. */
export function withoutLiteralIds(
  step: RequestStep,
  things: Thing[],
  calls: SeenCall[],
): { step: RequestStep; ids: string[] } {
  const ids: string[] = [];
  /** A small number is the id of something in every table, so the word before it has to say which, or else the calls. */
  const swap = <Value extends Json>(value: Value, label: string): Value => {
    const text = plainValue(value);
    const isNumeral = /^\d+$/.test(text ?? "");
    const stems = wordsIn(label)
      .filter((word) => word.length > 2)
      .map((word) => word.slice(0, 4));
    const isSaidOf = (words: string): boolean => stems.some((stem) => words.toLowerCase().includes(stem));
    const isIt = ({ kind, keys, values }: Thing): boolean =>
      keys.some((name) => plainValue(values[name]) === text) &&
      (!isNumeral ||
        isSaidOf(kind) ||
        (calls.some((call) => touches(call, [kind])) && !calls.some(({ gist }) => isSaidOf(gist))));
    if (text === undefined || !things.some(isIt)) return value;
    ids.push(text);
    return unknownId(value) as Value;
  };
  const [route = "", query] = step.path.split(/\?(.*)/s);
  const segments = route.split("/");
  const field = <Value extends Json>(value: Value, name: string): Value =>
    isOneOfAKind(name) || /^\d+$/.test(String(value)) ? swap(value, /^id$/i.test(name) ? route : name) : value;
  const pairs = query
    ?.split("&")
    .map((pair) => pair.replace(/^([^=]*)=(.*)$/s, (_, name, value) => `${name}=${field(value, name)}`));
  const path =
    segments.map((segment, index) => swap(segment, segments[index - 1] ?? "")).join("/") +
    (pairs ? `?${pairs.join("&")}` : "");
  const inBody = (leaf: Json, place: JsonPath): Json => field(leaf, keyOf(place));
  const json = step.json === undefined ? undefined : mapLeaves(step.json, inBody);
  const form = step.form && mapValues(step.form, (values, name) => [values].flat().map((value) => field(value, name)));
  return { step: { ...step, path, json, form }, ids };
}

export function withUnknownIds(values: JsonObject, names: string[]): JsonObject {
  return Object.fromEntries(names.map((name) => [name, unknownId(values[name] ?? null)]));
}
