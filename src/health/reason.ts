const REASON_CODE = /^[a-z][a-z0-9-]{0,39}$/;

/** Throw it from a check to choose the reason code in the body. The message goes only to the log. */
export class HealthError extends Error {
  override readonly name = "HealthError";
  readonly reason: string;

  /** @param reason Up to 40 lower-case letters, digits and dashes. Anything else is shown as `error`. */
  constructor(reason: string, message: string = reason, options?: { cause?: unknown }) {
    super(message, options);
    this.reason = REASON_CODE.test(reason) ? reason : "error";
  }
}

/** Matched in order against an error's name, code and message; some drivers tell failures apart by text alone. */
const REASONS: [reason: string, pattern: RegExp][] = [
  ["connection-limit", /\b53300\b|ER_CON_COUNT_ERROR|ER_TOO_MANY_USER_CONN|ER_USER_LIMIT|max number of clients/],
  ["read-only", /\b25006\b|\bREADONLY\b|read.only|NotWritablePrimary|\bOOM\b|\bNOREPLICAS\b|\bMISCONF\b/],
  ["denied", /\b(28000|28P01|42501|EACCES|NOAUTH|NOPERM|WRONGPASS|Unauthorized)\b|ACCESS_DENIED|AuthenticationFailed/],
  ["unreachable", /\bE(CONN[A-Z]+|PIPE|NOTFOUND|AI_AGAIN|HOSTUNREACH|NETUNREACH)\b|\b57P0[123]\b|\bLOADING\b/],
  ["timeout", /time(d )?out/i],
  ["unreachable", /(connection|socket|client)[ _](is )?(closed|lost|terminated)/i],
  ["unreachable", /MongoNetwork|ER_CONNECTION_KILLED|Stream isn't writeable/],
];

/** How far to follow `cause`, which may form a loop. */
const MAX_CAUSES = 4;

/** The fixed code that stands for an error in a public body. */
export function reasonFor(error: unknown, depth = 0): string {
  if (error instanceof HealthError) return error.reason;
  if (typeof error !== "object" || error === null || depth > MAX_CAUSES) return "error";
  const { name, code, codeName, message, cause } = error as Record<string, unknown>;
  const text = [name, code, codeName, message].filter((part) => typeof part === "string").join(" ");
  return REASONS.find(([, pattern]) => pattern.test(text))?.[0] ?? reasonFor(cause, depth + 1);
}
