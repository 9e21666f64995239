/** A URL-encoded body. Each property is written as its entry under `encoding` says. */
import type { Media } from "../media.js";
import { variants } from "../schema/keywords.js";
import { fails, type Problem } from "../schema/problem.js";
import { validate } from "../schema/validate.js";
import { type Judged, judge } from "./check.js";
import { typed } from "./interpret.js";
import { memberSchemas, propertyNamesOf } from "./kinds.js";
import { formDecode, isBelow, type Pair, pairsOf, readBrackets, stemOf } from "./pairs.js";
import { readPairs } from "./read.js";
import { REPEATED, type Style, styleOf } from "./style.js";

/** Unset where `encoding` names no style, in which case an object is sent as JSON. */
export function fieldStyleOf({ part }: Media, name: string): Style | undefined {
  const encoding = part.get("encoding").get(name);
  return ["style", "explode", "allowReserved"].some((key) => encoding.get(key).exists)
    ? styleOf(encoding, "query")
    : undefined;
}

/** `own` are the pairs that bear the property's name, and `strays` those that bear no property's. */
function readProperty(media: Media, name: string, own: Pair[], strays: Pair[]): Judged | undefined {
  const named = fieldStyleOf(media, name);
  const style = named ?? REPEATED;
  const part = media.part.get("encoding").get(name);
  const schemas = variants(media.schema).map((one) => one.get("properties").get(name));
  const outcomes = schemas
    .filter(({ exists }) => exists)
    .flatMap((schema) => {
      // Clients spread an object over its properties' names even where no style is named.
      const pairs = named || propertyNamesOf(schema).length > 0 ? [...own, ...strays] : own;
      const sent = readPairs(pairs, { name, schema, style, decode: formDecode });
      const values = sent.map((readings) => judge(readings, { part, schema, style }, "request"));
      // A scalar may come twice, as from a checkbox and its hidden twin.
      return values.find(({ problems }) => fails(problems)) ?? values.at(-1) ?? [];
    });
  if (outcomes.length > 0 || own.length === 0) return outcomes.find(({ problems }) => !fails(problems)) ?? outcomes[0];
  return { value: typed(readBrackets(own, name, formDecode), [], "request"), problems: [] };
}

export function checkForm(text: string, media: Media): Problem[] {
  const pairs = pairsOf(text, "&", formDecode);
  const names = propertyNamesOf(media.schema);
  const ownerOf = (pair: Pair): string | undefined =>
    names.includes(pair.name) ? pair.name : names.find((name) => isBelow(pair, name));
  let strays = pairs.filter((pair) => ownerOf(pair) === undefined);
  const data = new Map<string, unknown>();
  const unread: Problem[] = [];
  for (const name of names) {
    const own = pairs.filter((pair) => ownerOf(pair) === name);
    const outcome = readProperty(media, name, own, strays);
    if (!outcome) continue;
    data.set(name, outcome.value ?? null);
    if (outcome.value === undefined) unread.push(...outcome.problems.map((one) => ({ ...one, path: [name] })));
    if (own.length === 0) strays = strays.filter((pair) => !Object.hasOwn(Object(outcome.value), pair.name));
  }
  for (const stem of new Set(strays.map(({ name }) => stemOf(name)))) {
    const reading = readBrackets(
      strays.filter(({ name }) => stemOf(name) === stem),
      stem,
      formDecode,
    );
    data.set(stem, typed(reading, memberSchemas([media.schema], stem), "request"));
  }
  const problems = validate(media.schema, Object.fromEntries(data), "request");
  return [...unread, ...problems.filter(({ path }) => !unread.some((one) => one.path[0] === path[0]))];
}
