/** Which names of fields and columns say that their value is a secret. */
import { snakeCase } from "./words.js";

/** A person chooses a `password`, so it may be any text. A `key` is made by a machine, and looks it. */
export type SecretKind = "password" | "key";

/** What may follow the telling word. Anything else, as in `token_type` or `password_changed_at`, is about the secret. */
const STORED_AS =
  "s?(_?(hash|hashed|hashes|digest|salt|crypt|bcrypt|md5|sha_?\\d*|enc|encrypted|ciphertext|plain|plaintext|raw|value|pem|hex|base_?64))*$";

const PASSWORD = new RegExp(
  `(password|passwd|pass_?phrase|(^|_)(pwd|passcode|(pw|pass|pin)_?(hash|digest)))${STORED_AS}`,
);

const KEY_WORDS = [
  "secret",
  "salt",
  "(access|refresh|auth|api|session)?token",
  "jwt",
  "(api|private|priv|secret|secret_access|signing|encryption|master|session|auth|hmac|t?otp)_?key",
  "(recovery|backup)_code",
  "t?otp_seed",
  "security_stamp",
];
const KEY = new RegExp(`(^|_)(${KEY_WORDS.join("|")})${STORED_AS}`);

/** A question about a secret: `has_password`. */
const QUESTION = /^(has|have|is|can|needs?|requires?|must|should|uses?|allows?|show|num|max|min|total)_/;

/** Tokens and keys that are made to be handed out, or that have been made harmless. */
const HANDED_OUT =
  /(^|_)(page|paging|pagination|next|prev|previous|cursor|continuation|continue|resume|scroll|sync|delta|csrf|xsrf|anti_?forgery|authenticity|request_verification|idempotency|idempotence|concurrency|version|lock|captcha|recaptcha|public|publishable|masked|redacted)(_|$)/;

/** `holder` is the name of what has the field, which tells `pagination.token` from `session.token`. */
export function secretKindOf(name: string, holder = ""): SecretKind | undefined {
  const words = snakeCase(name);
  if (QUESTION.test(words)) return undefined;
  if (PASSWORD.test(words)) return "password";
  if (!KEY.test(words) || HANDED_OUT.test(words)) return undefined;
  return words === "token" && HANDED_OUT.test(snakeCase(holder)) ? undefined : "key";
}

/** Whether a field or a column of this name holds a secret. */
export function isSecretName(name: string): boolean {
  return secretKindOf(name) !== undefined;
}

/** Whether the name means nothing by itself, and takes its meaning from its holder: `password.hash`, `api_keys.key`. */
export function isPlainName(name: string): boolean {
  return /^(value|key|hash|digest|hashed_key|key_hash|plain|plaintext|raw)$/.test(snakeCase(name));
}

export function isSecretColumn(table: string, column: string): boolean {
  return secretKindOf(column, table) !== undefined || (isPlainName(column) && isSecretName(table));
}
