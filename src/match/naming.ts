/** Whether a body names a dependency: it mentions it, and says something there that the healthy body does not. */
import type { Body } from "../model/exchange.js";
import { isNumber, isObject, type Json, stringifyJson } from "../model/json.js";
import { SHAPES } from "./text-pattern.js";

const GOOD_NEWS = /^(ok|up|pass|passed|healthy|ready|working|connected|available)$/i;
const STATE_KEY = /^(status|state|code|ok|up|healthy)$/i;
const VOLATILE = new RegExp(Object.values(SHAPES).join("|"), "g");

/** ` database backend ` for `DatabaseBackend`. */
function spaced(text: string): string {
  const split = text.replace(/(\p{Ll}|\d)(\p{Lu})/gu, "$1 $2").replace(/(\p{Lu})(\p{Lu}\p{Ll})/gu, "$1 $2");
  return ` ${split
    .replace(/[^\p{L}\d]+/gu, " ")
    .trim()
    .toLowerCase()} `;
}

function mentions(text: string, words: string[]): boolean {
  // Unsplit as well, for names such as PostgreSQL.
  const forms = [spaced(text), spaced(text.toLowerCase())];
  return words.some((word) => forms.some((form) => form.includes(spaced(word))));
}

/** What the value says where a word is mentioned, as `path=value`, leaving out timings and the like. */
function statementsIn(value: Json, words: string[], path: string, mentioned: boolean): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => statementsIn(item, words, path, mentioned));
  if (isObject(value)) {
    // In `{ name: "db", status: "down" }` a sibling makes the mention.
    const labelled = Object.values(value).some((item) => typeof item === "string" && isLabel(item, words));
    return Object.entries(value).flatMap(([key, item]) => {
      const named = mentions(key, words);
      if (isNumber(item) && !STATE_KEY.test(key) && !isLabel(key, words)) return [];
      const inherits = mentioned || (labelled && !isObject(item) && !Array.isArray(item));
      return statementsIn(item, words, `${path}.${key}`, named || inherits);
    });
  }
  if (typeof value !== "string") return mentioned ? [`${path}=${stringifyJson(value)}`] : [];
  const counts = (mentioned || mentions(value, words)) && !GOOD_NEWS.test(value);
  return counts ? [`${path}=${value.replace(VOLATILE, "#")}`] : [];
}

/** Whether the text is the name itself, or the name and one more word, and not a sentence that holds it. */
function isLabel(text: string, words: string[]): boolean {
  return (
    mentions(text, words) &&
    spaced(text).trim().split(" ").length <= 2 &&
    !/(ms|latency|time|seconds) $/.test(spaced(text))
  );
}

function statementsOf({ json, text = "" }: Body, words: string[]): string[] {
  if (json !== undefined) return statementsIn(json, words, "$", false);
  // A table row or list item is one statement, however it is laid out.
  const lines = /<\/(tr|li)>/i.test(text) ? text.split(/<\/(?:tr|li)>/i) : text.split(/\n|[,;] /);
  return lines.filter((line) => mentions(line, words)).map((line) => line.replace(VOLATILE, "#").trim());
}

export function namesDependency(body: Body, healthy: Body | undefined, words: string[]): boolean {
  const saidWhenHealthy = new Set(healthy ? statementsOf(healthy, words) : []);
  return statementsOf(body, words).some((statement) => !saidWhenHealthy.has(statement));
}

/** The body without its times, ids and measurements. Two failures with one gist cannot be told apart. */
export function gistOf({ json, text = "" }: Body): string {
  if (json === undefined) return text.replace(VOLATILE, (found, at) => (/\w/.test(text[at - 1] ?? "") ? found : "#"));
  return JSON.stringify(json, (_, value) => {
    if (typeof value === "string") return gistOf({ bytes: Buffer.alloc(0), text: value });
    return value;
  }).replace(/("[^"]*(?:ms|latency|time|duration|elapsed|timestamp|at|pid)"):-?[\d.]+/gi, "$1:#");
}
