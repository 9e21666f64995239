/** What a request asks for, where one route serves many things, as GraphQL's and JSON-RPC's do. */
import { isRepeatable } from "../criteria/answers.js";
import { routeOf } from "../effects/places.js";
import { wordsIn } from "../match/words.js";
import type { RequestStep } from "../model/drill.js";
import type { CleanRun } from "../model/explore.js";
import { isObject } from "../util/json.js";

/** The name of a field that chooses the handler. */
const CHOOSER = /^_?(operationName|operation|op|method|action|intent|command|cmd)$/i;

const GRAPHQL = /^\s*(\{|(query|mutation|fragment)\b.*\{)/s;

function choicesOf({ path, json, form }: RequestStep): string[] {
  const query = new URLSearchParams(path.split(/\?(.*)/s)[1]);
  return [...query, ...Object.entries({ ...form, ...(isObject(json) && json) })].flatMap(([name, value]) =>
    typeof value === "string" && (CHOOSER.test(name) || (name === "query" && GRAPHQL.test(value))) ? value : [],
  );
}

/** The same for two requests to one handler. A GraphQL document counts without the values that it spells out. */
export function operationOf(step: RequestStep): string {
  const choices = choicesOf(step).map((text) => text.replace(/"[^"]*"|\b\d+\b|\s/g, ""));
  return [routeOf(step), ...choices].join(" ");
}

/** The words of its method, of the end of its route, and of its choices: `deletePost` in GraphQL, `posts.delete` in RPC. */
function verbsOf(step: RequestStep): string[] {
  const choices = choicesOf(step).map((text) => (GRAPHQL.test(text) ? (/\{\s*(\w+)/.exec(text)?.[1] ?? "") : text));
  const last = routeOf(step)
    .split("/")
    .findLast((part) => part !== "*" && part !== "");
  return [step.method, last ?? "", ...choices].flatMap(wordsIn);
}

export function asksForRemoval(step: RequestStep): boolean {
  return verbsOf(step).some((word) => /^(delete|remove|destroy|logout)$/.test(word));
}

/** Whether it is there to read, whatever its method. It may still note that its session was used. */
export function isRead({ step, clean }: { step: RequestStep; clean: CleanRun }): boolean {
  return (
    isRepeatable(step) ||
    !clean.calls.some(({ isWrite }) => isWrite) ||
    choicesOf(step).some((text) => GRAPHQL.test(text) && !/\bmutation\b/.test(text)) ||
    /\/(search|query|filter|find)$/.test(routeOf(step))
  );
}
