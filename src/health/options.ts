/** Timers fire at once beyond this. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Rejects a missing or misspelt option at start-up, where it would otherwise weaken a check unnoticed. */
export function expectKeys(caller: string, options: unknown, required: string[], others: string[]): void {
  const known = [...required, ...others];
  const usage = `the options are { ${known.join(", ")} }`;
  if (typeof options !== "object" || options === null) throw new TypeError(`${caller}: ${usage}`);
  const absent = required.find((key) => (Reflect.get(options, key) ?? null) === null);
  if (absent) throw new TypeError(`${caller}: "${absent}" is missing; ${usage}`);
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown) throw new TypeError(`${caller}: "${unknown}" is not an option; ${usage}`);
}

/** Rejects anything but a positive number up to `max`, by default the longest that a timer can wait. */
export function expectMilliseconds(what: string, value: unknown, max: number = MAX_TIMER_MS): void {
  if (typeof value !== "number" || !(value > 0 && value <= max)) {
    throw new TypeError(`${what} must be a positive number of milliseconds`);
  }
}
