/** Whether a request does to another row what it was asked to do to one, as when a `WHERE` has lost a condition. */
import { asText } from "../core/template.js";
import { tellingColumns } from "../effects/columns.js";
import { isPresent } from "../effects/moments.js";
import type { RowEffect } from "../model/effect.js";
import type { Reading } from "../model/explore.js";
import { equalJson, type Json, type JsonObject, member } from "../util/json.js";
import { addedIn, bareName, isRow } from "./excuses.js";
import { realEffects } from "./race/holds.js";

/** To use one of these rightly ends the others too, as a password reset does with all the links that were sent. */
export const PROOFS = /token|session|otp(?!r)|verif|(?<!p)reset|invit|(^|_)(auth|login|magic)(_|$)/i;

/** An order empties the whole cart, whichever of its items the request names. */
const [ORDERS, CARTS] = [/order|purchase|checkout/i, /cart|basket/i];

const formerRow = ({ row, before }: RowEffect): JsonObject => ({ ...row, ...before });
const isNumeral = (value: Json | undefined): boolean => /^-?[\d.]+$/.test(asText(value ?? null));

export function rowsAdded(reading: Reading): RowEffect[] {
  return addedIn(reading).filter(({ isBookkeeping }) => !isBookkeeping);
}

function isInTableOf(a: RowEffect, b: RowEffect): boolean {
  return a.dependency === b.dependency && a.table.name === b.table.name;
}

/** In a table with no key, a row is known by all that it held. */
export function befalls(effect: RowEffect, added: RowEffect): boolean {
  const was = formerRow(effect);
  const keys = effect.table.columns.filter(({ isKey }) => isKey);
  const names = (keys.length > 0 ? keys : effect.table.columns).map(({ name }) => name);
  return (
    isInTableOf(effect, added) && names.every((name) => equalJson(member(was, name) ?? null, member(added.row, name)))
  );
}

function fatesIn(reading: Reading): RowEffect[] {
  const rows = realEffects(reading).filter(isRow);
  const isOrder = rowsAdded(reading).some((row) => ORDERS.test(bareName(row)));
  const goesWhole = (table: string): boolean => PROOFS.test(table) || (isOrder && CARTS.test(table));
  return rows.filter((effect) => effect.kind !== "added" && !goesWhole(bareName(effect)));
}

/** What the `later` request changes or removes in the tables that `maker` adds to. Ids may differ from one send to the next. */
export function fatesInTablesOf(maker: Reading, later: Reading): RowEffect[] {
  const added = rowsAdded(maker);
  return fatesIn(later).filter((effect) => added.some((row) => isInTableOf(effect, row)));
}

/** Whether the row is gone or in another state, as a soft delete leaves it. One that only keeps a count is neither. */
export function endsOrTurns(effect: RowEffect, now: number): boolean {
  return effect.kind === "removed" || tellingColumns(effect, now).some(({ name }) => !isNumeral(effect.before[name]));
}

/** A neighbour that only makes way, as by losing a flag or moving up a place, ends with other values. */
function isSameFate(meant: RowEffect, other: RowEffect, now: number): boolean {
  if (meant.kind !== other.kind || !isInTableOf(meant, other)) return false;
  const endsAlike = ({ name }: { name: string }): boolean => {
    const values = [meant, other].map(({ row }) => member(row, name));
    return equalJson(values[0] ?? null, values[1]) || values.every((value) => isPresent(value, now));
  };
  if (meant.kind === "removed") return true;
  const columns = tellingColumns(meant, now);
  return columns.every(endsAlike) && columns.some(({ name }) => Object.hasOwn(other.before, name));
}

/** A small number may stand in any column, so it names a row only as its key. */
function isNamed(effect: RowEffect, names: Json[]): boolean {
  const was = formerRow(effect);
  const holds = (column: string, name: Json): boolean => asText(member(was, column) ?? null) === asText(name);
  return effect.table.columns.some(({ name: column, isKey }) =>
    names.some((name) => (isKey || !isNumeral(name)) && holds(column, name)),
  );
}

/** Of the same write by two users, rows that differ only in ids and times say nothing of whose they are. */
function differsInUser(one: RowEffect, other: RowEffect, now: number): boolean {
  const [a, b] = [formerRow(one), formerRow(other)];
  return one.table.columns.some(
    ({ name, isGenerated }) =>
      !isGenerated && !/^(uu)?id$/i.test(name) && !isPresent(a[name], now) && !equalJson(a[name] ?? null, b[name]),
  );
}

/** Of a large change only some rows are kept whole, and `second` may be among the rest. */
export function mayHide(reading: Reading, second: RowEffect[]): boolean {
  const isLumped = ({ count, table }: RowEffect): boolean => count > 1 && table.columns.some(({ isKey }) => isKey);
  return fatesIn(reading).some((effect) => isLumped(effect) && second.some((row) => isInTableOf(effect, row)));
}

export interface Purpose {
  /** The values by which the request names its thing. */
  names: Json[];
  /** What it does with no second row. A change in any other table is not its doing, but a poller's or a job's. */
  usual: Reading;
}

/** The rows that fare as the meant ones do. `second` were just added, and it is either those that are meant, or the rest. */
export function straysIn(reading: Reading, second: RowEffect[], isSecondMeant: boolean, purpose: Purpose): RowEffect[] {
  const { now } = reading;
  const isMeant = (effect: RowEffect): boolean => second.some((row) => befalls(effect, row)) === isSecondMeant;
  const usual = fatesIn(purpose.usual);
  const fates = fatesIn(reading).filter((effect) => usual.some((one) => isInTableOf(one, effect)));
  const isStray = (effect: RowEffect): boolean => {
    const meant = fates.filter((one) => isMeant(one) && isInTableOf(one, effect));
    if (isSecondMeant) return meant.some((one) => isSameFate(one, effect, now) && differsInUser(one, effect, now));
    // The drill's other rows may make way too, as offers are declined when one is taken.
    const named = meant.filter((one) => isNamed(one, purpose.names));
    return (named.length > 0 ? named : meant).some((one) => isSameFate(one, effect, now));
  };
  return fates.filter((effect) => !isMeant(effect) && isStray(effect));
}
