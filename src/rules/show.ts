/** Evidence as text. It is redacted before it is cut, since half a secret would no longer be recognised. */

import type { Redactor } from "../core/redactor.js";
import { asText, type Scope, writeTemplate } from "../core/template.js";
import { diffLines } from "../match/excerpts.js";
import { zoneOrLocaleHint } from "../match/noise/dates/hint.js";
import type { Attempt, Difference } from "../model/history.js";
import { type Body, describeAnswer, describeRequest, type Exchange } from "../util/http.js";
import { plural, shorten } from "../util/text.js";
import { isOfLines, redactValue, withoutSplitSecrets } from "./show-redacted.js";

const VALUE_LENGTH = 400;
const DIFFERENCES_SHOWN = 50;

export function showBody({ text, bytes }: Body, redactor: Redactor, length = VALUE_LENGTH): string {
  return text === undefined ? `(${plural(bytes.length, "byte")}, not text)` : shorten(redactor.text(text), length);
}

/** `GET /orders → 500 {"error":"…"}` */
export function showExchange({ request, answer }: Exchange, redactor: Redactor): string {
  const body = answer.status === null ? "" : showBody(answer.body, redactor).replace(/\s+/g, " ") || "(empty body)";
  return `${describeRequest(request)} → ${describeAnswer(answer)} ${body}`.trim();
}

type Names = Pick<Attempt, "values" | "env">;

/** What each name looks like in a value that is redacted. One that is not known stands for itself. */
function shownScope({ values, env }: Names, redactor: Redactor): Scope {
  return (name) => {
    const value = name.startsWith("env.") ? env[name.slice("env.".length)] : values[name];
    return value === undefined ? writeTemplate([{ name }]) : redactor.text(asText(value));
  };
}

/** The `- ` and `+ ` lines of one difference. `names` are those that its wanted value may use. */
export function showDifference(
  { where, wanted = "(missing)", got = "(missing)" }: Difference,
  redactor: Redactor,
  names: Names = { values: {}, env: {} },
): string[] {
  const [should, is] = [redactValue(wanted, redactor), redactValue(got, redactor)];
  const lines = diffLines(redactor.text(`${where}: `), should, is, shownScope(names, redactor));
  return should === is && wanted !== got ? [...lines, "  They differ in what is redacted."] : lines;
}

export function showDifferences(differences: Difference[], redactor: Redactor, attempt?: Attempt): string[] {
  const more = differences.length - DIFFERENCES_SHOWN;
  const [first, answer] = [differences.slice(0, DIFFERENCES_SHOWN), attempt?.exchange.answer];
  const body = answer?.status && first.some(isOfLines) && answer.body.text;
  const shown = body ? withoutSplitSecrets(first, body, redactor) : first;
  return [
    ...shown.flatMap((difference) => showDifference(difference, redactor, attempt)),
    ...(more > 0 ? [`  and ${more} more`] : []),
  ];
}

/** `status and $.total`, for a message. */
export function listPlaces(differences: Difference[]): string {
  const [first, second, ...rest] = [...new Set(differences.map(({ where }) => where))];
  if (rest.length > 0) return `${first}, ${second} and ${plural(rest.length, "more place")}`;
  return second ? `${first} and ${second}` : `${first}`;
}

export function hintsOf(differences: Difference[]): string[] {
  return [...new Set(differences.flatMap(({ hint, wanted, got }) => hint ?? zoneOrLocaleHint(wanted, got) ?? []))];
}
