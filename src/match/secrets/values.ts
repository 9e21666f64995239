/** What a value's own looks say of whether it is a secret. */
import type { SecretKind } from "../secret-names.js";
import { isBadNews, isGoodNews } from "../words.js";

/** A bare digest or a public key is not among these, since neither is a secret by its format. */
const FORMATS: [name: string, pattern: RegExp][] = [
  ["a bcrypt hash", /\$2[abxy]?\$\d\d\$[./A-Za-z\d]{53}/g],
  ["an Argon2 hash", /\$argon2(?:id|i|d)\$(?:v=\d+\$)?[\w=,]{1,80}\$[\w+/=]{8,}\$[\w+/=]{16,}/g],
  ["a scrypt hash", /(?:\$(?:scrypt|7|s0)\$|\bscrypt[:$])(?=[^\s"]{0,99}\d)[\w.,=+/$:-]{40,}/g],
  ["a PBKDF2 hash", /\bpbkdf2(?:[_:-]sha\d+)?[$:](?:i=)?\d+[$:,][\w.,=+/$:-]{24,}/g],
  ["a crypt hash", /\$(?:1|5|6|y|apr1)\$(?:[\w=./]{1,32}\$){1,2}[./A-Za-z\d]{22,}|\$[PH]\$[./A-Za-z\d]{31}/g],
  ["a SCRAM verifier", /SCRAM-SHA-\d+\$\d+:[\w+/=]+\$[\w+/=]+:[\w+/=]+/g],
  ["an LDAP password hash", /\{S?(?:SHA\d*|MD5)\}[\w+/=]{22,}/g],
  ["an ASP.NET Identity hash", /\bAQAAAA[EI]AA[\w+/=]{60,}/g],
  ["a private key", /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----\s*[\w+/=][\w+/=\s:,.-]{40,}/g],
  ["a provider's secret key", /\b(?:[sr]k_live_[A-Za-z\d]{20,}|gh[pousr]_[A-Za-z\d]{36,}|xox[bp]-\d+-[\w-]{20,})/g],
];

/** The parts of the text that are in a well-known format of hashes and keys. */
export function knownFormatsIn(text: string): { format: string; value: string }[] {
  if (text.length < 24) return [];
  return FORMATS.flatMap(([format, pattern]) => (text.match(pattern) ?? []).map((value) => ({ format, value })));
}

const MASKED =
  /^[\s*•●#xX._-]*$|\*{3}|[•●]{3}|[xX]{6}|…|\.{3}|^\W*(redacted|filtered|hidden|masked|removed|omitted|protected)\W*$/i;

/** `***`, `sk_…4242`, `[FILTERED]`, or nothing at all. */
export function isMasked(text: string): boolean {
  return MASKED.test(text);
}

/** What a field that is named after a secret may say about it. */
const ABOUT =
  /^(null|none|nil|n\/a|yes|no|on|off|(not[_ -]?|un)?(set|changed|configured)|(en|dis)abled|required|optional|present|missing|(in)?valid|expired|weak|medium|strong|string|text|password|bcrypt|scrypt|argon2\w*|pbkdf2\w*|sha-?\d+)$/i;
const LINK = /^(https?:\/\/[^@\s]*|(\/[a-z\d_{}:.-]+)+\/?)$/;
const DATE = /^\d{4}-\d\d-\d\d([T ][\d:.]+(Z|[+-][\d:]+)?)?$/;

function saysNothing(text: string): boolean {
  return isMasked(text) || isGoodNews(text) || isBadNews(text) || [ABOUT, LINK, DATE].some((kind) => kind.test(text));
}

/**
 * Whether two values that are both this text are hardly so by chance. That takes 8 characters with both letters and
 * digits, or else 16.
 */
export function isDistinctive(text: string): boolean {
  if (text.length < 8 || saysNothing(text)) return false;
  return text.length >= 16 || (/\d/.test(text) && /[a-z]/i.test(text));
}

/** Whether the text can be what its name says. A label or a message is not, nor is the `token` of a parser or a coin. */
export function canBeSecret(text: string, kind: SecretKind): boolean {
  const bare = text.replace(/^(Bearer|Basic) /, "");
  if (saysNothing(bare) || /\s/.test(bare)) return false;
  if (kind === "password") return bare.length >= 4;
  return isDistinctive(bare) || (bare.length >= 12 && !/^[A-Z]?[a-z_-]+$/.test(bare));
}
