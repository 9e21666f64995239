/**
 * Tells a date that moves with the clock from a fixed one. The notes come from `doubts.ts`.
 *
 * | A date that is                                                   | Is     | With a note                 |
 * |------------------------------------------------------------------|--------|-----------------------------|
 * | Today, in UTC or the local zone, or this year after `©`          | Masked | If it has no year           |
 * | Counted from today, as the exchange shows                        | Masked | No                          |
 * | Within two days and written in full, unless the request sent it  | Masked | Yes                         |
 * | Up to a month back or three ahead, or a usual term away          | Pinned | Unless the scenario sent it |
 * | Only this month or year, an object's key, or a number like today | Pinned | Yes                         |
 *
 * The name of a weekday or a month in a language that `names.ts` lacks may be pinned with no note.
 */

import { LIMITS } from "../../../core/limits.js";
import type { RequestSpec } from "../../../model/drill.js";
import { headerValues, type Response } from "../../../util/http.js";
import { stringifyJson } from "../../../util/json.js";
import { isNearNow } from "../clock.js";
import { type Both, mapBoth } from "../known.js";
import { DAY_MS, findDates, type WrittenDate } from "./find.js";

const [MINUTE, HALF_HOUR, DAY] = [60, 1800, 86_400];

/** Seconds by which a reading may be before the response that holds it, or after. */
const [EARLIER, LATER] = [2 * MINUTE, MINUTE];

/** How long terms, trials and tokens usually run. Months are there by their lengths. */
const USUAL_DAYS = [
  3, 5, 7, 10, 14, 15, 21, 28, 29, 30, 31, 45, 60, 90, 91, 92, 120, 180, 181, 182, 183, 184, 365, 366, 730, 731,
];

/** `30 days`, `net 30`, `"trialDays": 30`, `?days=30` */
const COUNT_OF_DAYS = /\b(\d{1,4})[ -]?days?\b|(?:days"?[:=] ?"?|\bnet[ _-]?)(\d{1,4})\b/gi;

/** A `guess` is masked too, but may be a fixed date. */
export type Motion = "moves" | "guess" | "fixed";

export function textOfRequest({ path, headers = {}, json = null, body = "", form = {} }: RequestSpec): string {
  return [path, body, stringifyJson([headers, json, form])].join("\n");
}

/** The service's own word on when it answered is closer than the end of the recording. */
function answeredAt({ headers }: Response, now: number): number {
  const said = Date.parse(headerValues(headers, "date")[0] ?? "");
  return Math.abs(said - now) < 3_600_000 ? said : now;
}

/** A time that someone chose, such as 09:00 or the end of a day. */
function isSetTime(time: number): boolean {
  return time % (15 * MINUTE) === 0 || time >= DAY - MINUTE;
}

/** The clock as one step's two responses met it. */
export class Calendar {
  readonly year: number;
  /** Today, in UTC and in the local zone. */
  readonly todays: number[];
  /** What a clock in either zone showed, in seconds since 1970. */
  readonly #readings: number[];
  /** Days that the request names. */
  readonly #sent: Set<number>;
  /** Days that the exchange shows to be counted from today. */
  readonly #counted: Set<number>;

  constructor(
    request: RequestSpec,
    responses: Both<Response>,
    private readonly now: number,
  ) {
    const moments = responses.map((response) => answeredAt(response, now) / 1000);
    this.#readings = moments.flatMap((moment) => [moment, moment - new Date(now).getTimezoneOffset() * MINUTE]);
    this.todays = [...new Set(this.#readings.map((reading) => Math.floor(reading / DAY)))];
    this.year = new Date(now).getFullYear();
    const sent = textOfRequest(request);
    const bodies = mapBoth(responses, ({ body }) => (body.bytes.length <= LIMITS.recordedBytes && body.text) || "");
    this.#sent = new Set(this.find(sent).flatMap(({ days }) => days));
    this.#counted = new Set([...this.#ticking(bodies), ...this.#announced(`${sent}\n${bodies[0]}`)]);
  }

  find(text: string): WrittenDate[] {
    return findDates(text, this.year);
  }

  motionOf({ days, time, certainty, fields }: WrittenDate): Motion {
    if (certainty === "doubtful") return "fixed";
    const showsNow = time !== undefined && !isSetTime(time) && this.isNow(time);
    if (days.length === 0) {
      if (fields.year) return Number(fields.year) === this.year ? "moves" : "fixed";
      return showsNow ? (time % MINUTE === 0 ? "guess" : "moves") : "fixed";
    }
    if (days.some((day) => this.todays.includes(day))) {
      return fields.year || fields.datestamp || showsNow ? "moves" : "guess";
    }
    if (days.some((day) => this.#sent.has(day))) return "fixed";
    const isCounted = (day: number): boolean => this.#counted.has(day) || (showsNow && this.isUsualTerm(day));
    if (days.some(isCounted)) return "moves";
    const isNear = (day: number): boolean => [0, time ?? 0].some((s) => isNearNow(day * DAY_MS + s * 1000, this.now));
    if (!days.some(isNear)) return "fixed";
    if (showsNow) return "moves";
    return certainty === "firm" ? "guess" : "fixed";
  }

  /** Whether the time beside a date that moves is read from the clock too, in whichever zone. */
  timeMoves(time: number): boolean {
    return !isSetTime(time) || this.isNow(time, HALF_HOUR);
  }

  /** Whether the time of day is the present one, but for whole multiples of `period` seconds. */
  isNow(time: number, period = DAY): boolean {
    return this.#readings.some((reading) => (reading + LATER - time) % period <= LATER + EARLIER);
  }

  isUsualTerm(day: number): boolean {
    return this.todays.some((today) => USUAL_DAYS.includes(Math.abs(day - today)));
  }

  /** The days of the timestamps that went on with the clock from one run to the next. */
  #ticking([first, second]: Both<string>): number[] {
    if (first === second) return [];
    const repeated = new Set(this.find(second).map(({ text }) => text));
    return this.find(first).flatMap(({ text, time, days }) =>
      time !== undefined && !repeated.has(text) && this.isNow(time, HALF_HOUR) ? days : [],
    );
  }

  #announced(text: string): number[] {
    const counts = [...text.matchAll(COUNT_OF_DAYS)].map(([, before, after]) => Number(before ?? after));
    return counts.flatMap((count) => this.todays.flatMap((today) => [today - count, today + count]));
  }
}
