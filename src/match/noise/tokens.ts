import type { TemplatePart } from "../../core/template.js";
import { hasShape, SHAPES } from "../text-pattern.js";
import { isNearNow } from "./clock.js";

/** `Fri, 25 Dec 2026`, `Dec 25, 2026` or `12/25/2026`. */
const CALENDAR = String.raw`(?:[A-Z][a-z]{2},? )?(?:[A-Z][a-z]{2} +\d\d?|\d\d? [A-Z][a-z]{2}|\d+/\d\d?/\d+),?(?: \d{4},?)?`;

/** A time as people write it. It is one token, so that the day and the hour go when the second does. */
const WRITTEN_TIME = String.raw`(?:${CALENDAR} )?\d\d?:\d\d:\d\d(?:\.\d+)?(?:\s[AP]M)?(?: (?:[A-Z]{3,4} )?\d{4}\b)?`;

/** How long ago something was made. Its words change with the second, as from `just now` to `1 second ago`. */
const AGE = String.raw`\b(?:[Jj]ust now|(?:(?:[Aa]bout|[Ll]ess than) )?(?:\d+\s?|[Aa] few |[Aa] )(?:s|sec(?:ond)?s?|min(?:ute)?s?|moments?) ago)\b`;
const WHOLE_AGE = new RegExp(`^${AGE}$`);

const TOKEN = new RegExp(
  [
    SHAPES["any.uuid"],
    SHAPES["any.timestamp"],
    WRITTEN_TIME,
    AGE,
    // A number that is no part of a word, though a unit may follow.
    String.raw`\d+(?:\.\d+)?(?=(?:ms|µs|ns|s)\b|(?![\p{L}\d_]))`,
    // The prefix of an id such as `ord_x7Kq`.
    "[a-z]{2,}_",
    String.raw`[\p{L}\d_]+`,
    "[^]",
  ].join("|"),
  "gu",
);

/** Splits a text into tokens, and masks what is read from the clock. In a text that is `measured`, every number is one. */
export function tokenise(text: string, now: number, measured: boolean): TemplatePart[] {
  return [...text.matchAll(TOKEN)].map(({ 0: token, index }) => {
    if (WHOLE_AGE.test(token)) return { name: "any.string" };
    if (!hasShape("any.number", token)) return token;
    const end = index + token.length;
    const timed = measured || /^ ?(ms|µs)\b/.test(text.slice(end, end + 4));
    return timed || isNearNow(Number(token), now) ? { name: "any.number" } : token;
  });
}
