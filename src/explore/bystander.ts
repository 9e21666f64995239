/** Whether a request does to another row what it was asked to do to one, as when a `WHERE` has lost a condition. */
import { tellingColumns } from "../effects/columns.js";
import { isPresent } from "../effects/moments.js";
import type { RowEffect } from "../model/effect.js";
import type { Reading } from "../model/explore.js";
import { equalJson, member } from "../util/json.js";
import { bareName, isRow } from "./excuses.js";
import { realEffects } from "./race/holds.js";

/** To use one of these rightly ends the others too, as a password reset does with all the links that were sent. */
const PROOFS = /token|session|otp|verif|reset|invit|(^|_)(auth|login|magic)(_|$)/i;

export function rowsAdded({ effects }: Reading): RowEffect[] {
  return effects.filter(isRow).filter(({ kind, isBookkeeping }) => kind === "added" && !isBookkeeping);
}

function isInTableOf(a: RowEffect, b: RowEffect): boolean {
  return a.dependency === b.dependency && a.table.name === b.table.name;
}

/** In a table with no key, a row is known by all that it held. */
function befalls(effect: RowEffect, added: RowEffect): boolean {
  const was = { ...effect.row, ...effect.before };
  const keys = effect.table.columns.filter(({ isKey }) => isKey);
  const names = (keys.length > 0 ? keys : effect.table.columns).map(({ name }) => name);
  return (
    isInTableOf(effect, added) && names.every((name) => equalJson(member(was, name) ?? null, member(added.row, name)))
  );
}

function fatesIn(reading: Reading): RowEffect[] {
  const rows = realEffects(reading).filter(isRow);
  return rows.filter((effect) => effect.kind !== "added" && !PROOFS.test(bareName(effect)));
}

/** What the `later` request changes or removes in the tables that `maker` adds to. Ids may differ from one send to the next. */
export function fatesInTablesOf(maker: Reading, later: Reading): RowEffect[] {
  const added = rowsAdded(maker);
  return fatesIn(later).filter((effect) => added.some((row) => isInTableOf(effect, row)));
}

/** A neighbour that only makes way, as by losing a flag or moving up a place, ends with other values. */
function isSameFate(meant: RowEffect, other: RowEffect, now: number): boolean {
  if (meant.kind !== other.kind || !isInTableOf(meant, other)) return false;
  const endsAlike = ({ name }: { name: string }): boolean => {
    const values = [meant, other].map(({ row }) => member(row, name));
    return equalJson(values[0] ?? null, values[1]) || values.every((value) => isPresent(value, now));
  };
  return meant.kind === "removed" || tellingColumns(meant, now).every(endsAlike);
}

/** The rows that fare as the meant ones do. `second` were just added, and it is either those that are meant, or the rest. */
export function straysIn(reading: Reading, second: RowEffect[], isSecondMeant: boolean): RowEffect[] {
  const isMeant = (effect: RowEffect): boolean => second.some((row) => befalls(effect, row)) === isSecondMeant;
  const fates = fatesIn(reading);
  const meant = fates.filter(isMeant);
  return fates.filter((effect) => !isMeant(effect) && meant.some((one) => isSameFate(one, effect, reading.now)));
}
