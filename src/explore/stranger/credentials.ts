/** The headers by which a request says who sends it, and how the stranger's take their place. */
import type { RequestStep } from "../../model/drill.js";
import type { HeaderList } from "../../util/http.js";
import { isObject } from "../../util/json.js";
import { lowerCaseKeys } from "../../util/objects.js";

export type Headers = Record<string, string>;

const CREDENTIAL =
  /^(authorization|cookie)$|(api|access|auth|session|master|secret)-?(key|token|id)$|^(x-)?(token|jwt)$/i;

/** Whether the name is that of a guard against forged requests. It comes in pairs, and says nothing of who one is. */
export function isSafeguard(name: string): boolean {
  return /csrf|xsrf|authenticity|forgery|nonce|verification_?token/i.test(name);
}

/** `strangers` are the names of the stranger's headers, in lower case. */
export function isCredential(name: string, strangers: string[]): boolean {
  return !isSafeguard(name) && (CREDENTIAL.test(name) || strangers.includes(name.toLowerCase()));
}

const cookiesIn = (header = ""): string[] => header.split(/;\s*/).filter(Boolean);
const nameOf = (cookie: string): string => cookie.split("=")[0] ?? "";

/** Each proof of identity among the headers, a cookie being one. */
function proofsIn(headers: HeaderList, strangers: string[]): string[] {
  return headers.flatMap(([name, value]) => {
    if (name === "cookie") return cookiesIn(value).filter((cookie) => !isSafeguard(nameOf(cookie)));
    return isCredential(name, strangers) ? `${name}: ${value}` : [];
  });
}

export function isSignedIn(headers: HeaderList, strangers: string[]): boolean {
  return proofsIn(headers, strangers).length > 0;
}

/** Whether the body signs the request in by itself, as an OAuth grant does. */
export function hasOwnCredentials({ form, json }: RequestStep): boolean {
  return Object.keys({ ...form, ...(isObject(json) && json) }).some((name) => /^grant_?type$/i.test(name));
}

/** All names are in lower case, here and below. */
export function isSameUser(owner: Headers, stranger: Headers): boolean {
  const [own, other] = [owner, stranger].map((headers) => proofsIn(Object.entries(headers), Object.keys(stranger)));
  return !!other?.every((proof) => own?.includes(proof));
}

/** The owner's headers with `as` in place of all that says who the owner is. */
export function signedInAs(owner: Headers, as: Headers, strangers: string[]): Headers {
  const kept = Object.entries(owner).filter(([name]) => !isCredential(name, strangers));
  const given = cookiesIn(as.cookie);
  const safeguards = cookiesIn(owner.cookie).filter(
    (cookie) => isSafeguard(nameOf(cookie)) && !given.some((other) => nameOf(other) === nameOf(cookie)),
  );
  const cookie = [...given, ...safeguards].join("; ");
  return { ...Object.fromEntries(kept), ...as, ...(cookie && { cookie }) };
}

/** The names of the cookies among the headers that guard against forgery. */
export function safeguardCookies(headers: HeaderList): string[] {
  return headers.flatMap(([name, value]) =>
    name === "cookie" ? cookiesIn(value).map(nameOf).filter(isSafeguard) : [],
  );
}

/** Credentials that look like these, and are nobody's. */
export function forged(headers: Headers): Headers {
  const spoil = (name: string, value: string): string => (isSafeguard(name) ? value : `${value}x0`);
  const entries = Object.entries(headers).map(([name, value]) => [
    name,
    name === "cookie"
      ? cookiesIn(value)
          .map((cookie) => spoil(nameOf(cookie), cookie))
          .join("; ")
      : spoil(name, value),
  ]);
  return Object.fromEntries(entries);
}

/** The step as the holder of `as` would write it. */
export function sentAs(step: RequestStep, as: Headers): RequestStep {
  return { ...step, headers: signedInAs(lowerCaseKeys(step.headers ?? {}), as, Object.keys(as)) };
}
