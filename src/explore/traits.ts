/** What is left of an effect without all that a second attempt may change by right: ids, times, and counts of attempts. */
import { parseJson } from "../core/parse-json.js";
import { daysMoved, isTick } from "../effects/moments.js";
import { fullPlaceOf } from "../effects/places.js";
import { isNearNow } from "../match/noise/clock.js";
import { wordsIn } from "../match/words.js";
import type { Effect } from "../model/effect.js";
import { canonicalNumber, isNumber, type Json, type JsonObject, leavesOf } from "../util/json.js";
import { mapValues } from "../util/objects.js";

/** By column, or by the path within a document or a body. */
export type Traits = Map<string, string>;

/** Stands for a value of which it counts only that there is one. */
const SET = "set";

/** The last word of a name whose value a counter or a clock gives. */
const NUMBERING = /^(ids?|pk|fk|key|ref|reference|no|nr|number|seq|sequence|at|ms|duration|elapsed|latency)$/;

/** A word in the name of what a service notes about its own attempts. */
const BOOKKEEPING = /^(attempts?|retry|retries|tries|errors?|failures?|version|revision|locks?|locked|lease)$/;

/** A word in the name of a time that the next request moves on again, so that nothing is lost with one move. */
const ACTIVITY =
  /^(seen|active|activity|access(ed)?|visit(ed)?|request|used|login|logged|sign|online|updated|modified|touched)$/;

const NUMERAL = /^-?\d{1,15}(\.\d+)?$/;

const MONEY = /^[-(]?\p{Sc}[\d,.]+\)?$/u;

export function isBookkeeping(name: string): boolean {
  return wordsIn(name).some((word) => BOOKKEEPING.test(word));
}

function traitOf(value: Json, words: string[], isKey: boolean, now: number): string {
  if (value === null || typeof value === "boolean") return String(value);
  if (isKey || NUMBERING.test(words.at(-1) ?? "")) return SET;
  if (isNumber(value) || NUMERAL.test(String(value)))
    return isNearNow(Number(value), now) ? SET : canonicalNumber(String(value));
  return typeof value !== "string" || (/\d/.test(value) && !MONEY.test(value)) ? SET : `"${value}"`;
}

function traitsIn(values: JsonObject, keys: string[], now: number): Traits {
  return new Map(
    leavesOf(values).flatMap(({ leaf, path }): [string, string][] => {
      const name = String(path.findLast((step) => typeof step === "string"));
      if (typeof leaf !== "boolean" && isBookkeeping(name)) return [];
      return [[path.join("."), traitOf(leaf, wordsIn(name), keys.includes(String(path[0])), now)]];
    }),
  );
}

/** Empty for a row in which only bookkeeping changed. */
export function traitsOf(effect: Effect, now: number): Traits {
  if (effect.kind === "call") {
    const { json = null, form = null, to = null, subject = null } = effect.call;
    return traitsIn({ json, form, to, subject }, [], now);
  }
  const { kind, row, before, table } = effect;
  const keys = table.columns.filter(({ isGenerated, references }) => isGenerated || references).map(({ name }) => name);
  const isActivity = (name: string, value: Json): boolean =>
    wordsIn(name).some((word) => ACTIVITY.test(word)) && isTick(before[name], value, now);
  const own = Object.entries(row).filter(
    ([name, value]) => kind !== "changed" || (Object.hasOwn(before, name) && !isActivity(name, value)),
  );
  const traits = traitsIn(Object.fromEntries(own), keys, now);
  for (const [name, value] of own) {
    const days = daysMoved(before[name], value, now);
    if (days && traits.has(name)) traits.set(name, `${days} days on`);
  }
  return traits;
}

const formOf = (effect: Effect, name: string, length: number): string => `${fullPlaceOf(effect)} ${name} ${length}`;

/** The place and length of each random id in the effect. */
export function idFormsIn(effect: Effect): string[] {
  return leavesOf(effect.kind === "call" ? effect.call : effect.row).flatMap(({ leaf, path }) =>
    typeof leaf === "string" && /^(?=.*\d)[\w-]{8,}$/.test(leaf) ? formOf(effect, path.join("."), leaf.length) : [],
  );
}

/** One random id of ten characters in six has no digit. It is known by the others of its length in its place. */
export function withoutIds(traits: Traits, effect: Effect, idForms: ReadonlySet<string>): Traits {
  const isId = (name: string, trait: string): boolean =>
    /^"[\w-]+"$/.test(trait) && idForms.has(formOf(effect, name, trait.length - 2));
  return new Map([...traits].map(([name, trait]) => [name, isId(name, trait) ? SET : trait]));
}

/** A document that is kept as text is read, changed and written back like any other. */
function unpacked(row: JsonObject): JsonObject {
  return mapValues(row, (value) => {
    const parsed = typeof value === "string" && /^[[{]/.test(value) ? parseJson(value) : undefined;
    return parsed && "json" in parsed ? parsed.json : value;
  });
}

/** The same, with each number that changed as how much it moved. Two requests at once may lose a count of attempts, too. */
export function traitsWithMoves(packed: Effect, now: number): Traits {
  const effect =
    packed.kind === "call" ? packed : { ...packed, row: unpacked(packed.row), before: unpacked(packed.before) };
  const traits = traitsOf(effect, now);
  if (effect.kind !== "changed") return traits;
  const before = new Map(leavesOf(effect.before).map(({ leaf, path }) => [path.join("."), leaf]));
  for (const { leaf, path } of leavesOf(effect.row)) {
    const name = path.join(".");
    const [was, is] = [before.get(name), leaf].map((value) =>
      NUMERAL.test(String(value)) ? Number(value) : Number.NaN,
    );
    const isId = effect.table.columns.some((column) => column.name === name && column.references);
    const move = (is ?? Number.NaN) - (was ?? Number.NaN);
    if (!isId && move && !isNearNow(Number(is), now)) traits.set(name, `moved by ${Number(move.toPrecision(12))}`);
  }
  return traits;
}
