/** What a request asks for, where one route serves many things, as GraphQL's and JSON-RPC's do. */
import { isRepeatable } from "../criteria/answers.js";
import { routeOf } from "../effects/places.js";
import { wordsIn } from "../match/words.js";
import type { RequestStep } from "../model/drill.js";
import type { CleanRun } from "../model/explore.js";
import { unique } from "../util/group.js";
import { isObject } from "../util/json.js";

/** The name of a field that chooses the handler. */
const CHOOSER = /^_?(operationName|operation|op|method|action|intent|command|cmd|grant_type)$/i;

const GRAPHQL = /^\s*(\{|(query|mutation|fragment)\b.*\{)/s;

function choicesOf({ path, json, form }: RequestStep): string[] {
  const query = new URLSearchParams(path.split(/\?(.*)/s)[1]);
  const fields = Object.entries(form ?? {}).map(([name, values]) => [name, String(values)] as const);
  return [...query, ...fields, ...Object.entries(isObject(json) ? json : {})].flatMap(([name, value]) =>
    typeof value === "string" && (CHOOSER.test(name) || (name === "query" && GRAPHQL.test(value))) ? value : [],
  );
}

/** The same for two requests to one handler. A GraphQL document counts without the values that it spells out. */
export function operationOf(step: RequestStep): string {
  const choices = choicesOf(step).map((text) => text.replace(/"[^"]*"|\b\d+\b|\s/g, ""));
  return [routeOf(step), ...choices].join(" ");
}

/** Each choice in a word. That of a GraphQL document is its first field. */
function choiceNamesOf(step: RequestStep): string[] {
  const nameOf = (text: string): string =>
    GRAPHQL.test(text) ? (/\{\s*(?:\w+\s*:\s*)?(\w+)/.exec(text)?.[1] ?? "") : text;
  return unique(choicesOf(step).map(nameOf)).filter((name) => /^[\w.:/-]{1,40}$/.test(name));
}

/** `POST /graphql (deletePost)`. */
export function describeOperation(step: RequestStep): string {
  const names = choiceNamesOf(step);
  return names.length > 0 ? `${routeOf(step)} (${names.join(", ")})` : routeOf(step);
}

/** So that what is accepted for one operation excuses no other on its route. */
export function stakeWithin(step: RequestStep, stake: string): string {
  return [stake, ...choiceNamesOf(step)].join(" in ");
}

export function asksForRemoval(step: RequestStep): boolean {
  const ending = routeOf(step)
    .replace(/[/*]+$/, "")
    .replace(/.*\//, "");
  return [step.method, ending, ...choiceNamesOf(step)]
    .flatMap(wordsIn)
    .some((word) => /^(delete|remove|destroy|logout)$/.test(word));
}

/** Whether it is there to read, whatever its method. It may still note that its session was used. */
export function isRead({ step, clean }: { step: RequestStep; clean: CleanRun }): boolean {
  const { calls, effects } = clean;
  // A `SELECT` may call a function that writes, and a request that makes no call may write to memory.
  const isSeenToRead = calls.length > 0 && effects.length === 0 && !calls.some(({ isWrite }) => isWrite);
  return (
    isRepeatable(step) ||
    isSeenToRead ||
    choicesOf(step).some((text) => GRAPHQL.test(text) && !/\bmutation\b/.test(text)) ||
    /\/(search|query|filter|find)$/.test(routeOf(step))
  );
}
