/** The secrets in rows and calls, which reach no recording and no report. */
import { isPlainName, secretKindOf } from "../match/secret-names.js";
import { canBeSecret, knownFormatsIn } from "../match/secrets/values.js";
import { isNumber, type Json, type JsonPath } from "../util/json.js";

/** A name and its value within a text: in a query, an option, a header line or JSON. */
const NAMED_IN_TEXT = /(?<![\w-])([\w-]{3,40})(["']?\s?[=:]\s?["']?(?:(?:Bearer|Basic) )?)([^\s"'&,;]+)/g;

const AUTHORIZATION = /authorization$/i;

/** The names above a value, the nearest first. An item of a list also goes by the option before it, as in `--password x`. */
export function namesAbove(root: Json, path: JsonPath, outer: string[]): string[] {
  const list = path.slice(0, -1).reduce<Json | undefined>((value, key) => Object(value)[key], root);
  const previous = Array.isArray(list) ? list[Number(path.at(-1)) - 1] : undefined;
  return [...optionIn(previous), ...path.filter((step) => typeof step === "string").reverse(), ...outer];
}

export function optionIn(argument: Json | undefined): string[] {
  return typeof argument === "string" && /^--?[\w-]+$/.test(argument) ? [argument] : [];
}

/** Whether the value is a secret by the names above it. Under `tokens`, a number is a count and a word is a label. */
export function isSecretValue(value: Json, [name = "", holder = "", above]: string[]): boolean {
  const kind = secretKindOf(name, holder) ?? (isPlainName(name) ? secretKindOf(holder, above) : undefined);
  if (isNumber(value)) return kind === "password";
  if (typeof value !== "string" || value === "") return false;
  return kind === "password" || ((kind === "key" || AUTHORIZATION.test(name)) && canBeSecret(value, "key"));
}

/** What stands in a recording for a password's hash that names no scheme. */
export const A_HASH = "(a hash)";

/** No password that a drill types has so long a run of letters and digits. */
export function looksHashed(text: string): boolean {
  return /[A-Za-z\d+/.]{20}/.test(text) && text.length >= 32 && /\d/.test(text);
}

/** The secrets that a text holds by their format or their name, and the pieces between them. */
export function splitAtSecrets(text: string): { pieces: string[]; secrets: string[] } {
  const named = [...text.matchAll(NAMED_IN_TEXT)].flatMap(({ 0: whole, 1: name = "", 3: value = "", index }) =>
    isSecretValue(value, [name]) ? [[index + whole.length - value.length, index + whole.length]] : [],
  );
  const formatted = knownFormatsIn(text).map(({ value }) => [text.indexOf(value), text.indexOf(value) + value.length]);
  const [pieces, secrets]: [string[], string[]] = [[], []];
  let done = 0;
  for (const [start = 0, end = 0] of [...named, ...formatted].sort(([a = 0], [b = 0]) => a - b)) {
    if (start >= done) {
      pieces.push(text.slice(done, start));
      secrets.push(text.slice(start, end));
    }
    done = Math.max(done, end);
  }
  return { pieces: [...pieces, text.slice(done)], secrets };
}

/** Whether it is a password or a hash of one, which no call has a reason to begin sending. */
export function isPasswordValue(value: Json, [name = ""]: string[]): boolean {
  if (typeof value !== "string") return false;
  return (
    (secretKindOf(name) === "password" && canBeSecret(value, "password")) ||
    knownFormatsIn(value).some(({ format }) => format.endsWith("hash"))
  );
}
