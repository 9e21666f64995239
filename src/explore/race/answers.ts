/** What each of two requests was told, as far as a race can change that. */
import { passes } from "../../criteria/answers.js";
import { wordsIn } from "../../match/words.js";
import { type Answer, headerValues, type Response } from "../../util/http.js";
import { type JsonPath, leavesOf, stringifyJson } from "../../util/json.js";
import { destinationOf, errorsIn, statesIn } from "../told.js";

export type Standing = "success" | "refusal" | "failure";

/** A flag that only says who did the work. It is no prize, so two may have it. */
const WHO_DID_IT =
  /^(created|new|replay(ed)?|cached?|duplicate|exist(s|ed|ing)|already|changed|updated|modified|idempotent)$/;

/** The last word of a name for something that only one may have. */
const ONE_OF_A_KIND =
  /^(ids?|pk|uuid|no|nr|number|seq|sequence|serial|code|ticket|seat|slot|slug|position|ref|reference)$/;

/** `usual` is what the request gets when it comes first. A 503 that says when to come back is a clean refusal. */
export function standingOf(answer: Answer, usual: Answer): Standing {
  if (answer.status === null) return "failure";
  if (answer.status >= 500) return headerValues(answer.headers, "retry-after").length > 0 ? "refusal" : "failure";
  const usualErrors = usual.status !== null && passes(usual) ? errorsIn(usual.body) : 0;
  return passes(answer) && errorsIn(answer.body) <= usualErrors ? "success" : "refusal";
}

function cookiesSetBy({ headers }: Response): string[] {
  return headerValues(headers, "set-cookie").flatMap((cookie) => /^([^=]+)=[^;]/.exec(cookie)?.[1] ?? []);
}

/** Whether it hands out a cookie or a token, which is of value though no store shows it. */
export function grantsAccess(answer: Answer): boolean {
  if (answer.status === null) return false;
  const isToken = ({ path }: { path: JsonPath }): boolean => /token|jwt|secret|session/i.test(String(path));
  return cookiesSetBy(answer).length > 0 || leavesOf(answer.body.json ?? null).some(isToken);
}

/** What tells a winner's success from a loser's: where it leads, which cookies it sets, and its flags. */
export function prizeIn(answer: Answer): string {
  if (answer.status === null) return "";
  const cookies = cookiesSetBy(answer);
  const flags = [...statesIn(answer.body)].filter(([name]) => !wordsIn(name).some((word) => WHO_DID_IT.test(word)));
  const status = answer.status === 201 ? 200 : answer.status;
  return JSON.stringify([status, answer.status >= 300 && destinationOf(answer), cookies.sort(), flags.sort()]);
}

export function isOneOfAKind(name: string): boolean {
  return ONE_OF_A_KIND.test(wordsIn(name).at(-1) ?? "");
}

/** The ids and numbers in the answer, by where they are. Those in lists may be anybody's. */
export function idsIn(answer: Answer | undefined): Map<string, string> {
  const leaves = answer?.status ? leavesOf(answer.body.json ?? null) : [];
  const ids = leaves.filter(
    ({ leaf, path }) => leaf !== null && path.every((step) => typeof step === "string") && isOneOfAKind(path.join(" ")),
  );
  return new Map(ids.map(({ leaf, path }) => [path.join("."), stringifyJson(leaf)]));
}
