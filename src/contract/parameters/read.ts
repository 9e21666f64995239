/** Takes a value apart by its style. */
import type { Part } from "../part.js";
import { variants } from "../schema/keywords.js";
import { type Reading, readJson } from "./interpret.js";
import { type Kind, kindsOf, propertyNamesOf } from "./kinds.js";
import { type Decode, isBelow, type Pair, pairsOf, readBrackets, readMembers } from "./pairs.js";
import { delimiterOf, type Style } from "./style.js";

export interface Wanted {
  name: string;
  schema: Part;
  style: Style;
  decode: Decode;
}

/**
 * The values that were sent: none, or more than one where a scalar is repeated. Each has the readings that the text
 * leaves open, the likeliest first, and no reading if it is not written in its style.
 */
export type Sent = Reading[][];

function kindsFor({ schema }: Wanted): Kind[] {
  const kinds = kindsOf(schema);
  return (["scalar", "array", "object"] as const).filter((kind) =>
    kinds.size > 0 ? kinds.has(kind) : kind === "scalar",
  );
}

/** Most clients encode a delimiter too, and most servers decode before they split. Only a comma can be told apart. */
function splits(text: string, delimiter: string, decode: Decode): string[][] {
  if (text === "") return [[], [""]];
  const decoded = decode(text).split(delimiter);
  if (delimiter !== "," && delimiter !== ".") return [decoded];
  const strict = text.split(delimiter).map(decode);
  return text.includes(delimiter) || decoded.length === 1 ? [strict] : [decoded, strict];
}

/** `R,100,G,200`. */
function alternating(items: string[]): Reading[] {
  const entries = items.flatMap((key, index): [string, string][] => (index % 2 ? [] : [[key, items[index + 1] ?? ""]]));
  return items.length % 2 === 0 ? [new Map(entries)] : [];
}

/** `R=100,G=200`. A piece with no name is the rest of the value before it, as in `.a=1.5`. */
function assigned(text: string, delimiter: string, decode: Decode): Reading[] {
  const between = new RegExp(`[${delimiter}](?=[^${delimiter}]*=)`);
  return text === "" || /^[^=,]+=/.test(text) ? [readMembers(pairsOf(text, between, decode), decode)] : [];
}

/** One piece of text that holds the whole value. */
function readJoined(text: string, wanted: Wanted, delimiter: string, isAssigned: boolean): Reading[] {
  const { decode } = wanted;
  const lists = splits(text, delimiter, decode);
  return kindsFor(wanted).flatMap((kind): Reading[] => {
    if (kind === "scalar") return [decode(text)];
    if (kind === "object") return isAssigned ? assigned(text, delimiter, decode) : lists.flatMap(alternating);
    // No style covers lists of objects. As JSON, their commas are their own.
    const json = /^[[{]/.test(decode(text)) ? readJson(`[${decode(text)}]`) : undefined;
    return Array.isArray(json) ? [json.map((item) => JSON.stringify(item)), ...lists] : lists;
  });
}

/** A path's parameter, or a header. */
export function readText(text: string, wanted: Wanted): Sent {
  const { style, decode } = wanted;
  if (style.name === "matrix") {
    const sent = text.startsWith(";") ? readPairs(pairsOf(text, ";", decode), wanted) : [];
    return sent.length > 0 ? sent : [[]];
  }
  if (style.name !== "label") return [readJoined(text, wanted, delimiterOf(style), style.explode)];
  if (!text.startsWith(".")) return [[]];
  const rest = text.slice(1);
  // Up to 3.0.3 and 3.1.0, the specification's table had dots between the items of a label that is not exploded.
  const delimiter = style.explode || (!rest.includes(",") && isEarly(wanted.schema)) ? "." : ",";
  const readings = readJoined(rest, wanted, delimiter, style.explode);
  return [style.explode || delimiter === "," ? readings : [...readJoined(rest, wanted, ",", false), ...readings]];
}

function isEarly({ document }: Part): boolean {
  return /^3(\.0(\.[0-3])?|\.1(\.0)?)?$/.test(String(document.root.read("openapi")));
}

/** The pairs that an exploded object is spread over: its properties, and any other if it says that it takes them. */
function spreadPairs(pairs: Pair[], { name, schema }: Wanted): Pair[] {
  const names = propertyNamesOf(schema);
  const isOpen = variants(schema).some((one) => one.read("additionalProperties") || one.read("patternProperties"));
  const isOwn = (pair: Pair): boolean => pair.name !== name && !isBelow(pair, name) && (isOpen || names.length === 0);
  return pairs.filter((pair) => names.includes(pair.name) || isOwn(pair));
}

/** A parameter among the pairs that no other one is named for. */
export function readPairs(pairs: Pair[], wanted: Wanted): Sent {
  const { name, style, decode } = wanted;
  const kinds = kindsFor(wanted);
  const texts = pairs.filter((pair) => pair.name === name).map(({ value }) => value);
  const below = pairs.filter((pair) => isBelow(pair, name));
  const isSpread = style.explode && style.name !== "deepObject" && kinds.includes("object");
  const spread = isSpread ? spreadPairs(pairs, wanted) : [];
  if (spread.some((pair) => pair.name === name) || (spread.length > 0 && texts.length + below.length === 0)) {
    return [[readMembers(spread, decode)]];
  }
  if (below.length > 0 && texts.length === 0) {
    // Brackets are the way of `deepObject`, and the usual one for lists and for what no style covers.
    if (kinds.some((kind) => kind !== "scalar")) return [[readBrackets(below, name, decode)]];
    return below.filter((pair) => pair.name === `${name}[]`).map(({ value }) => [decode(value)]);
  }
  if (texts.length === 0) return [];
  if (kinds.every((kind) => kind === "scalar")) return texts.map((text) => [decode(text)]);

  const [text = "", second] = texts;
  const json = second === undefined && /^[[{]/.test(decode(text)) && readJson(decode(text)) ? [decode(text)] : [];
  if (!style.explode && style.name !== "deepObject") {
    return [second === undefined ? [...json, ...readJoined(text, wanted, delimiterOf(style), false)] : []];
  }
  const items = [...texts, ...below.filter((pair) => pair.name === `${name}[]`).map(({ value }) => value)];
  const scalar = second === undefined && kinds.includes("scalar") ? [decode(text)] : [];
  return [[...scalar, ...json, ...(kinds.includes("array") ? [items.map(decode)] : [])]];
}
