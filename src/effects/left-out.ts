/**
 * A recording does not list nulls, defaults and timestamps, and still has to notice when `is_admin` stops being at its
 * default, without taking a new column for that. So it has a mark for each column that it leaves out: three characters
 * of a hash of its name, and two for what it held.
 */
import { createHash } from "node:crypto";
import type { Column, RowEffect } from "../model/effect.js";
import { type Json, member, stringifyJson } from "../util/json.js";
import { tellingColumns } from "./columns.js";
import { isPresent } from "./moments.js";

const [NAME_LENGTH, VALUE_LENGTH] = [3, 2];

/** What a mark may say in place of a value's hash. */
const HELD = { anything: "..", present: "~~", nothingTelling: "==" };

export const MARKS = /^([\w-]{3}[\w.~=-]{2})*$/;

function hashOf(text: string, length: number): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, length);
}

function heldBy(value: Json, now: number): string {
  return isPresent(value, now) ? HELD.present : hashOf(stringifyJson(value), VALUE_LENGTH);
}

export class LeftOut {
  readonly #held: Map<string, string>;

  constructor(marks: string) {
    this.#held = new Map(marks.match(/.{5}/g)?.map((mark) => [mark.slice(0, NAME_LENGTH), mark.slice(NAME_LENGTH)]));
  }

  /** The marks for one table. `rows` are the added and changed ones, each with the columns that are pinned of it. */
  static marksFor(rows: { effect: RowEffect; pinned: string[] }[], now: number): string {
    const markOf = (column: Column): string => {
      const { name, isGenerated } = column;
      const lacking = rows.filter(({ pinned }) => !pinned.includes(name)).map(({ effect }) => effect);
      const added = lacking.filter(({ kind }) => kind === "added");
      const [held = HELD.nothingTelling, other] = new Set(
        added.map(({ row }) => heldBy(member(row, name) ?? null, now)),
      );
      const isMadeUp =
        isGenerated ||
        added.some(
          (effect) =>
            tellingColumns(effect, now).some((each) => each.name === name) || !Object.hasOwn(effect.row, name),
        );
      return lacking.length === 0
        ? ""
        : hashOf(name, NAME_LENGTH) + (isMadeUp ? HELD.anything : other ? HELD.nothingTelling : held);
    };
    return (rows[0]?.effect.table.columns ?? []).map(markOf).sort().join("");
  }

  /** Whether the table had the column when it was recorded. */
  knows({ name }: Column): boolean {
    return this.#held.has(hashOf(name, NAME_LENGTH));
  }

  /** What an added row should have held in a column that it knows, in words, if it holds something else. */
  missedIn(column: Column, value: Json, isTelling: boolean, now: number): string | undefined {
    const held = this.#held.get(hashOf(column.name, NAME_LENGTH));
    if (held === HELD.anything || held === heldBy(value, now)) return undefined;
    if (held === HELD.nothingTelling) return isTelling ? "(null, its default or the present time)" : undefined;
    const guess = [null, column.default, false, true, 0, ""].find((likely) => heldBy(likely, now) === held);
    return held === HELD.present
      ? "(the present time)"
      : guess === undefined
        ? "(the default that it had)"
        : stringifyJson(guess);
  }

  /** Whether `successor` and the columns that are `pinned` beside it ask all that this does. */
  isKeptBy(successor: LeftOut, pinned: string[]): boolean {
    const named = pinned.map((name) => hashOf(name, NAME_LENGTH));
    return [...this.#held].every(([name, held]) => {
      const now = successor.#held.get(name);
      return now === undefined ? named.includes(name) : now === held || held === HELD.anything;
    });
  }
}
