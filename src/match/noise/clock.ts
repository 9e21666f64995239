/** Wide enough for today's date in any time zone. */
const NEAR_MS = 2 * 24 * 3_600_000;

const MEASUREMENT =
  /^(ms|pid|rtt|took|timestamp|observedvalue|(\w*latency|elapsed|uptime|responsetime)\w*|(duration|time|took|ping|age)(ms|us|ns|millis|seconds|s))$/;

/** Whether a timestamp, or a count of seconds or milliseconds since 1970, is about the present. */
export function isNearNow(time: string | number, now: number): boolean {
  const readings = typeof time === "number" ? [time, time * 1000] : [Date.parse(time), Date.parse(time.slice(0, 10))];
  return readings.some((reading) => Math.abs(reading - now) < NEAR_MS);
}

/** Whether a number under this key is measured afresh each time, however often two runs agree on it. */
export function isMeasurement(key: string): boolean {
  return MEASUREMENT.test(key.replace(/[_-]/g, "").toLowerCase());
}
