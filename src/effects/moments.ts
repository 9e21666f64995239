/** Values that are read from a clock. */
import { isNearNow } from "../match/noise/clock.js";
import { hasShape } from "../match/text-pattern.js";
import { isNumber, type Json } from "../util/json.js";

const UNITS = { minute: 60_000, hour: 3_600_000, day: 86_400_000 };

/** How far a clock in another zone may be off. */
const ZONE_MS = 15 * UNITS.hour;

/** How far back and ahead a date that is counted from today lies, as a rule. */
const COUNTED_DAYS = [-366, 735] as const;

/** A deadline that slides with the clock moves by less than this within one run. */
const SLIDE_MS = 10 * UNITS.minute;

/** Terms such as a month or two working days are not always as long. */
const TERM_FACTOR = 3;

const TERM = /^\(in about (\d+) (minute|hour|day)s?\)$/;

interface Moment {
  /** In ms since 1970. */
  at: number;
  /** How far off that may be, since it names no zone. */
  slack: number;
}

/** A timestamp, or a count of seconds or milliseconds that is about the present. */
function momentOf(value: Json | undefined, now: number): Moment | undefined {
  if (isNumber(value) && isNearNow(Number(value), now))
    return { at: Number(value) * (Number(value) < now / 100 ? 1000 : 1), slack: 0 };
  if (typeof value !== "string" || !hasShape("any.timestamp", value)) return undefined;
  const hasZone = /(Z|GMT|:\d\d(\.\d+)?[+-]\d\d(:?\d\d)?)$/.test(value);
  return {
    at: Date.parse(hasZone || !value.includes(":") ? value : `${value}Z`),
    slack: hasZone ? 0 : ZONE_MS + (value.includes(":") ? 0 : UNITS.day),
  };
}

/**
 * Whether a clock has just shown this time. One with no zone may be that of any. With `isStrict` it may not, and neither
 * does a whole hour count, since the start of a week is the present only now and then.
 */
export function isPresent(value: Json | undefined, now: number, isStrict = false): boolean {
  const moment = momentOf(value, now);
  if (!moment || (isStrict && moment.at % UNITS.hour === 0)) return false;
  const slack = isStrict ? 0 : moment.slack;
  return moment.at >= now - UNITS.hour - slack && moment.at <= now + UNITS.minute + slack;
}

/** Whether the text is a date that may well be counted from today, as the end of a trial or the start of a month is. */
export function mayBeCounted(text: string, now: number): boolean {
  const days = ((momentOf(text, now)?.at ?? Number.NaN) - now) / UNITS.day;
  return days >= COUNTED_DAYS[0] && days <= COUNTED_DAYS[1];
}

/** Whether a column only went on with the clock, as `updated_at` does. A deadline that is cut short or put off did not. */
export function isTick(before: Json | undefined, after: Json | undefined, now: number): boolean {
  const [from, to] = [momentOf(before, now), momentOf(after, now)];
  if (!from || !to) return false;
  return to.at - from.at > -UNITS.minute && (isPresent(after, now) || to.at - from.at < SLIDE_MS);
}

/** By how many days a date was put off or brought forward, unless it was set to the present. */
export function daysMoved(before: Json | undefined, after: Json, now: number): number | undefined {
  const [from, to] = [momentOf(before, now), momentOf(after, now)];
  return from && to && !isPresent(after, now) ? Math.round((to.at - from.at) / UNITS.day) : undefined;
}

/** `(in about 1 hour)`, for a time ahead that went on with the clock from one run to the other. */
export function termOf(values: Json[], now: number): string | undefined {
  const [first, second] = values.map((value) => momentOf(value, now));
  if (!first || !second || first.at === second.at || Math.abs(first.at - second.at) > SLIDE_MS) return undefined;
  const ahead = second.at - now;
  const [unit, size] = Object.entries(UNITS).findLast(([, ms]) => ahead >= 0.9 * ms) ?? [];
  if (!size || ahead < SLIDE_MS) return undefined;
  const count = Math.round(ahead / size);
  return `(in about ${count} ${unit}${count === 1 ? "" : "s"})`;
}

/** Whether `pattern` is a term, and the value lies about that far ahead. */
export function keepsTerm(pattern: string, value: Json, now: number): boolean {
  const [, count, unit] = TERM.exec(pattern) ?? [];
  const moment = unit ? momentOf(value, now) : undefined;
  if (!moment) return false;
  const [term, ahead] = [Number(count) * UNITS[unit as keyof typeof UNITS], moment.at - now];
  return ahead + moment.slack >= term / TERM_FACTOR && ahead - moment.slack <= term * TERM_FACTOR;
}
