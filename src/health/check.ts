/**
 * Fails by throwing, by missing the deadline, or by returning `false`, an error, or something whose `ok` is false.
 * `signal` aborts at the deadline, which is the moment to let go of whatever the check holds.
 */
export type Check = (signal: AbortSignal) => unknown;

/** What `optional` returns. */
export interface OptionalCheck {
  readonly optional: Check;
}

/**
 * Marks a dependency that the service can work without: when it fails, ready stays 200 and says `warn`.
 *
 * A required check takes one cut-off instance out of rotation, and stops a rollout whose settings are wrong. But when
 * all instances fail it, Kubernetes routes to none, and an AWS load balancer to all. A check of new connections also
 * drains instances whose pools still work.
 */
export function optional(check: Check): OptionalCheck {
  return { optional: check };
}
