/** What is read from a clock, and so is noise even when two runs happen to agree on it. */
import { snakeCase } from "../words.js";

/** Wide enough for today's date in any time zone. */
const NEAR_MS = 2 * 24 * 3_600_000;

/** Two runs agree by chance only on a short duration. A longer one is data, such as the length of a song. */
const SHORT_MS = 10_000;

const MEASURED = /(^|_)(latency|elapsed|uptime|took|rtt|pid|response_time|observed_value)(_|$)/;
/** These name a number that is configured, even beside one of the words above, as in `max_latency`. */
const SETTING = /(^|_)(max|min|limit|timeout|threshold|target|budget|interval|ttl|delay|retry|window)(_|$)/;

/** Whether a count of seconds or milliseconds since 1970 is about the present. */
export function isNearNow(count: number, now: number): boolean {
  return [count, count * 1000].some((reading) => Math.abs(reading - now) < NEAR_MS);
}

/**
 * Whether a number under this key is measured afresh each time. One under `ms`, `…_ms` or `duration_seconds` is if it
 * is less than 10 s. A bare `duration` is data.
 */
export function isMeasurement(key: string, value: number): boolean {
  const name = snakeCase(key);
  if (SETTING.test(name)) return false;
  if (/(^|_)(ms|millis)$/.test(name) && value < SHORT_MS) return true;
  if (/^(duration|time|age)_(s|seconds)$/.test(name) && value * 1000 < SHORT_MS) return true;
  return MEASURED.test(name);
}
