/** What tells a credential from other text. */
import { wordsOf } from "./words.js";

/** These match the last words of a name, in lower case with spaces between. */
const PASSWORD = /(^| )(password|passwd|passphrase|pass|pwd)( confirm| confirmation| \d)?$/;

const CREDENTIAL =
  /(^| )(secret|token|jwt|apikey|authorization|auth|credentials?|signature|session|sessionid|sid|phpsessid|jsessionid|(api|access|private|secret|master|subscription|auth|app|application|license|signing|encryption) key|session id)$/;

const REPEAT = /(^| )(confirm|confirmation|repeat|retype|verify|again|pw)( \d)?$/;

/** A word or two, perhaps with a few digits and a mark after it, or a number such as a date. */
const ORDINARY = /^(\p{L}\p{Ll}{0,13}([ _.-]\p{L}\p{Ll}{0,13})?\d{0,4}!?|\p{Lu}{1,14}|\d{1,10}|\d{4}-\d\d-\d\d)$/u;

/** Anything shorter may well be part of some other text. */
const UNMISTAKABLE_FROM_LENGTH = 8;

export function isPassword(name: string): boolean {
  return PASSWORD.test(wordsOf(name).join(" "));
}

/** Whether a field, a header or a variable of this name holds a password or a token. */
export function isCredential(name: string): boolean {
  return isPassword(name) || CREDENTIAL.test(wordsOf(name).join(" "));
}

/** The variable that an import names for a credential: by the `scheme` before it, or else by its header or field. */
export function variableFor(name: string, scheme: string | undefined): string {
  if (scheme) return /^basic/i.test(scheme) ? "BASIC_AUTH" : "TOKEN";
  return wordsOf(name.replace(/^x-/i, "")).join("_").toUpperCase();
}

/** Tells a key from the header, address or path that a variable such as `AUTH` may hold as well. */
export function looksLikeKey(value: string): boolean {
  return /^(?=.*\d)[\w+=.~-]+$|^[\w+][\w+/]{19,}=+$/.test(value) && !isOrdinary(value, false);
}

/** Whether this is where a form asks for the password a second time. */
export function repeatsPassword(name: string): boolean {
  return REPEAT.test(wordsOf(name).join(" "));
}

/**
 * Whether other text may equal the credential by chance, as it may `password`, `admin123` or `20240101`. One that
 * `isSure` to be secret gets the benefit of the doubt: only a bare word or number is then ordinary.
 */
export function isOrdinary(value: string, isSure: boolean): boolean {
  if (isSure) return ORDINARY.test(value) && /^(\p{L}+|\d+)$/u.test(value);
  return value.length < UNMISTAKABLE_FROM_LENGTH || ORDINARY.test(value);
}
