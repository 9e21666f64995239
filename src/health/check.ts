/**
 * Fails by returning `false`, by throwing, or by missing the deadline; any other result passes.
 * `signal` aborts at the deadline, which is the moment to let go of whatever the check holds.
 */
export type Check = (signal: AbortSignal) => unknown;

/** What `optional` returns. */
export interface OptionalCheck {
  readonly optional: Check;
}

/** Marks a dependency that the service can work without: when it fails, ready stays 200 and says `warn`. */
export function optional(check: Check): OptionalCheck {
  return { optional: check };
}
