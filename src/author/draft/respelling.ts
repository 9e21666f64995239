/** How a body that a drill puts together can differ from the one that was taken apart, in ways that a server can see. */
import { groupBy } from "../../util/group.js";
import { headerValues } from "../../util/http.js";
import { type Json, leavesOf, stringifyJson } from "../../util/json.js";
import type { Call } from "../call.js";
import { soleUnknown } from "../marks.js";

/** Such a header is made from the very bytes of the body. */
const SIGNED = /signature|hmac|digest|content-md5|content-sha/;

/** JSON without the spaces and the choice of escapes, which no parser tells its caller of. */
function plainJson(text: string): string {
  return text.replace(/"(?:[^"\\]|\\.)*"|\s+/g, (token) => (token[0] === '"' ? JSON.stringify(JSON.parse(token)) : ""));
}

function changeInJson(json: Json, source: string, isParsed: boolean): string | undefined {
  const written = stringifyJson(json);
  if (written !== plainJson(source)) return "its numbers spelled or its keys ordered in another way";
  if (!isParsed && written !== source) return "other white space";
  // In `json`, a string that is one capture takes the type of what was captured.
  const mayChangeType = leavesOf(json).some(({ leaf }) => typeof leaf === "string" && soleUnknown(leaf)?.selector);
  return mayChangeType ? "a captured number as a number, and not as text" : undefined;
}

/** A mapping puts the values of one name together, and names that are numbers first. */
function isReordered(fields: [string, unknown][]): boolean {
  const groups = Object.values(Object.fromEntries(groupBy(fields, ([name]) => name)));
  return groups.flat().some((field, index) => field !== fields[index]);
}

/** What would differ, to follow "is sent with". */
export function changeIn({ payload, headers }: Call): string | undefined {
  const isSigned = headers.some(([name]) => SIGNED.test(name));
  if (payload?.kind === "json" && payload.source !== undefined) {
    const isParsed = !isSigned && /json/i.test(headerValues(headers, "content-type")[0] ?? "");
    return changeInJson(payload.json, payload.source, isParsed);
  }
  if (!payload || !("fields" in payload)) return undefined;
  if (payload.kind === "multipart" && payload.hadHeaders) return "no headers on its parts but their names and types";
  if (isReordered(payload.fields)) return "its fields in another order";
  if (payload.kind !== "form" || payload.source === undefined) return undefined;
  const written = new URLSearchParams(payload.fields).toString();
  // Bytes that are not UTF-8 do not come back, and text that was never a form is not to be encoded as one.
  const isFragile = isSigned || written.includes("%EF%BF%BD") || /[\s<>";]|%(?![\da-f]{2})/i.test(payload.source);
  return isFragile && written !== payload.source ? "other percent-encoding" : undefined;
}
