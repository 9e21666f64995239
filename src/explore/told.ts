/** What a caller makes of an answer, given those that the request gets while all is well. */

import { passes } from "../criteria/answers.js";
import { routeOf } from "../effects/places.js";
import { wordsIn } from "../match/words.js";
import type { Baseline, Reading } from "../model/explore.js";
import { unique } from "../util/group.js";
import { type Answer, type Body, headerValues, type Response } from "../util/http.js";
import { type Json, leavesOf } from "../util/json.js";

/**
 * | Told        | The answer is                                                  |
 * |-------------|----------------------------------------------------------------|
 * | `success`   | The usual success                                              |
 * | `qualified` | A success with another flag, state or flash message than usual |
 * | `deferred`  | A 202 in place of the usual success, or a batch's partial one  |
 * | `refusal`   | The usual refusal                                              |
 * | `granted`   | A success in place of the usual refusal                        |
 * | `failure`   | Anything else, after which a caller sends the request again    |
 */
export type Told = "success" | "qualified" | "deferred" | "refusal" | "granted" | "failure";

const ERROR_WORD = /^(err|errors?|exception|fail|failed|failure|sorry|unavailable)$/;

const STATE_WORD = /^(status|state|result|outcome|warnings?)$/;

function isSet(value: Json): boolean {
  return typeof value === "object" ? value !== null && Object.keys(value).length > 0 : !!value;
}

/** How often a body speaks of an error, as one of GraphQL's or a page with a form does under a 200. */
export function errorsIn({ json, text = "" }: Pick<Body, "json" | "text">): number {
  const speaks = (words: string): number => wordsIn(words).filter((word) => ERROR_WORD.test(word)).length;
  if (json === undefined) return speaks(text);
  return leavesOf(json).filter(({ leaf, path }) => {
    if (leaf === false) return path.length === 1 && /^(ok|success)$/i.test(String(path[0]));
    return path.length < 5 && isSet(leaf) && speaks(`${path.join(" ")} ${path.length < 2 ? leaf : ""}`) > 0;
  }).length;
}

/** Whether it is a batch's answer, which says of each item how it went. A caller sends only those again that failed. */
function failsInPart({ status, body: { json } }: Response, clean: Response): boolean {
  if (status === 207) return clean.status !== 207;
  const failed =
    Array.isArray(json) && errorsIn(clean.body) === 0 ? json.map((item) => errorsIn({ json: item }) > 0) : [];
  return failed.includes(true) && failed.includes(false);
}

/** The flags and states in a body, by where they are. */
export function statesIn({ json = null }: Body): Map<string, Json> {
  const isState = (path: unknown[]): boolean => wordsIn(String(path.at(-1))).some((word) => STATE_WORD.test(word));
  const states = leavesOf(json).filter(
    ({ leaf, path }) => typeof leaf === "boolean" || (typeof leaf === "string" && isState(path)),
  );
  return new Map(states.map(({ leaf, path }) => [path.join("."), leaf]));
}

function isQualified({ body }: Response, usual: Response[]): boolean {
  const known = usual.map((answer) => statesIn(answer.body));
  return [...statesIn(body)].some(([place, state]) => known.every((states) => states.get(place) !== state));
}

/** A form that failed sends its user somewhere else than one that worked, often by the query alone. */
export function destinationOf({ headers }: Response): string {
  const [path = "", query] = (headerValues(headers, "location")[0] ?? "").replace(/^\w+:\/\/[^/]*/, "").split("?");
  return `${routeOf({ method: "GET", path })}?${[...new URLSearchParams(query).keys()]}`;
}

/** A message for the next page may be in a cookie. Where that is signed, only its length tells it from another. */
function hasOtherFlash(answer: Response, usual: Response[]): boolean {
  const cookiesOf = ({ headers }: Response): string =>
    String(headerValues(headers, "set-cookie").map((cookie) => cookie.split(";")[0]));
  return [cookiesOf, (one: Response): string => String(cookiesOf(one).length)].some(
    (read) => unique(usual.map(read)).length === 1 && unique([answer, ...usual].map(read)).length > 1,
  );
}

export function toldBy(answer: Answer, { once }: Baseline): Told {
  const usual = once.flatMap(({ exchange }) => (exchange.answer.status === null ? [] : exchange.answer));
  const [clean] = usual;
  if (answer.status === null || !clean) return "failure";
  if (!passes(clean) && answer.status === clean.status) return "refusal";
  if (passes(answer) && failsInPart(answer, clean)) return "deferred";
  if (!passes(answer) || errorsIn(answer.body) > Math.max(...usual.map(({ body }) => errorsIn(body)))) return "failure";
  if (!passes(clean)) return answer.status < 300 ? "granted" : "failure";
  if (answer.status >= 300 !== clean.status >= 300) return "failure";
  if (answer.status >= 300) {
    if (!usual.map(destinationOf).includes(destinationOf(answer))) return "failure";
    return hasOtherFlash(answer, usual) ? "qualified" : "success";
  }
  if (answer.status === 202 && clean.status !== 202) return "deferred";
  return isQualified(answer, usual) ? "qualified" : "success";
}

/** Whether the service is at fault in a way that it never is while all is well. A caller then tries once more. */
export function isStillDown({ status }: Answer, { once, twice }: Baseline, reading: Reading | undefined): boolean {
  // Where nothing has been written, the request is no second one.
  const isUntouched = reading?.effects.length === 0 && once[0].effects.length > 0;
  const usual = [...once, ...(isUntouched ? [] : twice)].map(({ exchange }) => exchange.answer.status);
  return (status === null || status >= 500) && !usual.includes(status);
}

/** For how long an unusual failure asks its caller to stay away, as a circuit breaker or a lease may. */
export function askedToWait(answer: Answer, { twice }: Baseline): number {
  if (
    answer.status === null ||
    passes(answer) ||
    twice.some(({ exchange }) => exchange.answer.status === answer.status)
  )
    return 0;
  return 1000 * (Number(headerValues(answer.headers, "retry-after")[0]) || 0);
}
