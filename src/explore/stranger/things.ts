/** What the owner has made, and which of it an answer shows. */
import { decodeHTML } from "entities/decode";
import { passes } from "../../criteria/answers.js";
import { routeOf } from "../../effects/places.js";
import type { RequestStep } from "../../model/drill.js";
import type { RowEffect } from "../../model/effect.js";
import type { CleanRun, Reading, SeenCall } from "../../model/explore.js";
import { unique } from "../../util/group.js";
import type { Answer } from "../../util/http.js";
import { isNumber, isObject, type Json, type JsonObject, leavesOf } from "../../util/json.js";
import { bareName, isRow } from "../excuses.js";
import { touches } from "../names-used.js";
import { isRead } from "../operation.js";
import { isOneOfAKind } from "../race/answers.js";

/** A text of this length that the owner typed is not in an answer by chance. */
const TELLING_LENGTH = 5;

/** A row, or where rows are not seen, what a request sent and got. */
export interface Thing {
  /** Its table, or the last word of the route that made it. */
  kind: string;
  values: JsonObject;
  /** The names of the values by which a request may ask for it. */
  keys: string[];
  /** The texts in it that the owner sent. */
  typed: string[];
  isRow: boolean;
}

/** `5` for 5 and for `"5.00"`. Nothing for a value that any row may have. */
export function plainValue(value: Json | undefined): string | undefined {
  if (typeof value !== "string" && !isNumber(value)) return undefined;
  const text = String(value);
  return Number(text) === 0 ? undefined : text.replace(/^(-?\d+)\.0+$/, "$1");
}

export function valuesIn(value: Json): string[] {
  return leavesOf(value).flatMap(({ leaf }) => plainValue(leaf) ?? []);
}

const isHandle = (name: string): boolean => isOneOfAKind(name) || /(^|_)(name|username|handle|key|login)$/i.test(name);

export function thingsMadeBy(step: RequestStep, clean: CleanRun): Thing[] {
  const { effects } = clean;
  const { answer } = clean.exchange;
  if (answer.status === null || !passes(answer)) return [];
  const sent = { ...step.form, ...step.multipart, ...(isObject(step.json) && step.json) } as JsonObject;
  const texts = valuesIn(sent).filter((text) => text.length >= TELLING_LENGTH && !/^\d+$/.test(text));
  const rows = effects.filter(isRow);
  const thing = (kind: string, values: JsonObject, keys: string[]): Thing => ({
    kind,
    values,
    keys: [...keys, ...Object.keys(values).filter((name) => isHandle(name) && !/._?id$/i.test(name))],
    typed: valuesIn(values).filter((text) => texts.includes(text)),
    isRow: rows.length > 0,
  });
  const added = rows.filter(({ kind }) => kind === "added");
  if (rows.length > 0 || isRead({ step, clean }))
    return added.map((effect) => {
      const keys = effect.table.columns.flatMap(({ name, isKey, references }) => (isKey && !references ? name : []));
      return thing(bareName(effect), effect.row, keys);
    });
  const kind =
    routeOf(step)
      .split("/")
      .findLast((part) => part !== "*") ?? "";
  return [thing(kind, { ...sent, ...(isObject(answer.body.json) && answer.body.json) }, [])];
}

/** A row of a table that the calls do not name shows only by its texts. Its id and its price may be another row's too. */
export function asReadBy(calls: SeenCall[], thing: Thing): Thing {
  return thing.isRow && !calls.some((call) => touches(call, [thing.kind])) ? { ...thing, values: {} } : thing;
}

export function hasKeyOf({ table, row }: RowEffect, values: JsonObject): boolean {
  const keys = table.columns.filter(({ isKey }) => isKey);
  return keys.length > 0 && keys.every(({ name }) => String(row[name]) === String(values[name]));
}

/** The tables in which a thing is removed, or one with the owner's text is changed. A row without may be a shared count. */
export function tablesTouched({ effects }: Reading, things: Thing[]): string[] {
  const hits = (effect: RowEffect, { kind, values, typed }: Thing): boolean =>
    kind === bareName(effect) &&
    hasKeyOf(effect, values) &&
    (effect.kind === "removed" || (effect.kind === "changed" && typed.length > 0));
  const rows = effects.filter(isRow).filter((effect) => things.some((thing) => hits(effect, thing)));
  return unique(rows.map(bareName));
}

function objectsIn(value: Json, isListed = false): { object: JsonObject; isListed: boolean }[] {
  if (Array.isArray(value)) return value.flatMap((item) => objectsIn(item, true));
  if (!isObject(value)) return [];
  return [{ object: value, isListed }, ...Object.values(value).flatMap((item) => objectsIn(item))];
}

/** The things of which the answer has a text that the owner typed, or two values side by side. */
export function thingsShown(answer: Answer, things: Thing[]): Thing[] {
  if (answer.status === null) return [];
  const { json = null, text = "" } = answer.body;
  const objects = objectsIn(json);
  const texts = json === null ? [decodeHTML(text)] : valuesIn(json);
  // A plain word, such as a role, may stand in any message.
  const isSaid = (words: string): boolean =>
    json !== null && /^[a-z]+$/.test(words) ? texts.includes(words) : texts.some((one) => one.includes(words));
  return things.filter(({ values, keys, typed }) => {
    const own = new Set(Object.values(values).flatMap((value) => plainValue(value) ?? []));
    const ids = keys.flatMap((name) => plainValue(values[name]) ?? []);
    const isIt = ({ object, isListed }: (typeof objects)[number]): boolean => {
      const shared = Object.entries(object).filter(([, value]) => own.has(plainValue(value) ?? ""));
      const hasId = shared.some(([name, value]) => isOneOfAKind(name) && ids.includes(plainValue(value) ?? ""));
      return new Set(shared.map(([, value]) => plainValue(value))).size >= 2 && (hasId || isListed);
    };
    return typed.some(isSaid) || objects.some(isIt);
  });
}
