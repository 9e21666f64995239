/** Finds the dates and times in a text, and reads them. */
import { monthNumber } from "./names.js";
import { type Certainty, SPELLINGS } from "./spellings.js";

export const DAY_MS = 24 * 3_600_000;

/** A date, a time, or both. */
export interface WrittenDate {
  text: string;
  start: number;
  certainty: Certainty;
  /** Each day that it may mean, counted from 1970: `1/2/2030` has two. */
  days: number[];
  /** Seconds since midnight. */
  time?: number;
  /** Its fields, by the names that the spellings give them. */
  fields: Partial<Record<string, string>>;
  /** Where each field starts and ends within `text`. */
  spans: Map<string, [start: number, end: number]>;
}

type Fields = WrittenDate["fields"];

/** The day in a list of its own, or an empty list if the calendar has none such. */
function dayOf(year: number, month: number, day: number): number[] {
  const date = new Date(Date.UTC(year < 100 ? year + 2000 : year, month - 1, day));
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? [date.getTime() / DAY_MS] : [];
}

function daysOf(
  { datestamp, year, month, monthName, day, ordinal, first, second }: Fields,
  thisYear: number,
): number[] {
  if (datestamp) {
    const [a = 0, b = 0, c = 0, d = 0] = (datestamp.match(/../g) ?? []).map(Number);
    const yearFirst = dayOf(a * 100 + b, c, d);
    return yearFirst.length > 0 ? yearFirst : [...dayOf(c * 100 + d, a, b), ...dayOf(c * 100 + d, b, a)];
  }
  const years = year ? [Number(year)] : [thisYear - 1, thisYear, thisYear + 1];
  if (first) {
    const [a, b] = [Number(first), Number(second)];
    const yearFirst = year?.length === 2 && first.length === 2 ? dayOf(a, b, Number(year)) : [];
    return [...years.flatMap((each) => [...dayOf(each, a, b), ...dayOf(each, b, a)]), ...yearFirst];
  }
  const number = monthName ? monthNumber(monthName) : Number(month);
  return years.flatMap((each) => dayOf(each, number, Number.parseInt(ordinal ?? day ?? "", 10)));
}

function timeOf({ time, digitTime }: Fields): number | undefined {
  const plain = time?.replace(/%../g, ":");
  const [hours, minutes = 0, seconds = 0] = (plain?.match(/\d+/g) ?? digitTime?.match(/\d\d/g) ?? []).map(Number);
  if (hours === undefined) return undefined;
  const half = /([ap])\.?m/i.exec(plain ?? "")?.[1]?.toLowerCase();
  return ((half ? (hours % 12) + (half === "p" ? 12 : 0) : hours) * 60 + minutes) * 60 + seconds;
}

function read(match: RegExpExecArray, certainty: Certainty, thisYear: number): WrittenDate[] {
  const { 0: text, index: start, groups: fields = {} } = match;
  const days = daysOf(fields, thisYear);
  if (days.length === 0 && (fields.datestamp || fields.first || fields.month || fields.monthName)) return [];
  const spans: WrittenDate["spans"] = new Map();
  for (const [name, span] of Object.entries(match.indices?.groups ?? {})) {
    if (span && name !== "separator") spans.set(name, [span[0] - start, span[1] - start]);
  }
  return [{ text, start, certainty, days, time: timeOf(fields), fields, spans }];
}

/** `matchAll` would copy the pattern, which costs far more than searching a short text. */
function matchesIn(text: string, pattern: RegExp): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) matches.push(match);
  return matches;
}

const RANK: Certainty[] = ["firm", "vague", "doubtful"];

/** In the order of the text, and without overlap. A date that has no year is read as one around `thisYear`. */
export function findDates(text: string, thisYear: number): WrittenDate[] {
  if (text.length < 3 || !/\d/.test(text)) return [];
  const candidates = SPELLINGS.flatMap(({ pattern, certainty }) =>
    matchesIn(text, pattern).flatMap((match) => read(match, certainty, thisYear)),
  ).sort((a, b) => RANK.indexOf(a.certainty) - RANK.indexOf(b.certainty) || b.text.length - a.text.length);
  const taken = new Uint8Array(text.length);
  const found: WrittenDate[] = [];
  for (const date of candidates) {
    const stretch = taken.subarray(date.start, date.start + date.text.length);
    if (stretch.includes(1)) continue;
    stretch.fill(1);
    found.push(date);
  }
  return found.sort((a, b) => a.start - b.start);
}
