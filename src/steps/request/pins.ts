/** The keys that say what a request step asks of its answer. */

import * as z from "zod";
import { messageOf } from "../../core/errors.js";
import { dependencyIn, EFFECT_CAPTURE, splitEffectQuery } from "../../criteria/effects.js";
import { locate, queryProblem, selection, valueAt } from "../../match/select.js";
import type { RequestSpec, RequestStep } from "../../model/drill.js";
import { lost } from "../../policy/change.js";
import { compareKeys } from "../../policy/policy.js";
import { type Keys, key, type RawMapping, readKeys, shapeOf } from "../../schema/key.js";
import { findDependency } from "../../schema/names.js";
import { errorAt, type Place, withNames } from "../../schema/place.js";
import { mapping, oneOrMore, variableName, words } from "../../schema/values.js";
import type { Json, JsonPath } from "../../util/json.js";
import { mapValues } from "../../util/objects.js";
import { expectation, expected, readExpectation } from "./expect.js";
import { RECORDED_KEYS } from "./recorded.js";

type PinKeys = Omit<RequestStep, keyof RequestSpec | "kind">;

/** A JSONPath, or one of the `others` that the key allows. */
function readSelector(text: string, place: Place, others?: RegExp): string {
  if (others?.test(text)) return text.replace(/:\s+/, ":").replace(/^header:.*/, (header) => header.toLowerCase());
  const problem = text.startsWith("$") ? queryProblem(text) : 'it must start with "$", as in $.id';
  if (problem) throw errorAt(place, `"${text}" is not a JSONPath: ${problem}.`);
  return text;
}

function readCapture(text: string, place: Place): string {
  if (!text.startsWith(EFFECT_CAPTURE)) return readSelector(text, place, /^(header|cookie|field):\s*\S/);
  const query = text.slice(EFFECT_CAPTURE.length).trim();
  const { path, pattern = "" } = splitEffectQuery(query);
  const dependency = dependencyIn(readSelector(path, place));
  try {
    new RegExp(pattern);
  } catch (error) {
    throw errorAt(place, `What follows "matching" must be a regular expression. ${messageOf(error)}.`);
  }
  if (dependency) findDependency(dependency, place);
  return EFFECT_CAPTURE + query;
}

function readIgnored(query: string, place: Place): string {
  if (!/^\$(\.{1,2}\*|(\.\.)?\[\*\])?$/.test(query)) return readSelector(query, place, /^header:\s*\S|^body$/);
  const message = `Ignoring ${query} would leave nothing of the body to compare.`;
  throw errorAt(place, message, "Name the parts that vary, or say so with ignore: [body].");
}

/** Whether the query may select a value that `counts`. A filter selects by the answer, which is not known here. */
function reaches(json: Json | undefined, query: string, counts: (path: JsonPath) => boolean): boolean {
  return json !== undefined && (query.includes("?") || locate(json, query).some(counts));
}

function ignoresPinned({ recorded, ignore = [] }: RequestStep, query: string): boolean {
  if (!recorded || ignore.includes(query)) return false;
  if (query.startsWith("header:")) return Object.hasOwn(recorded.headers ?? {}, query.slice("header:".length));
  const { json, text, sha256 } = recorded;
  if (ignore.includes("body")) return false;
  if (query === "body") return [json, text, sha256].some((body) => body !== undefined);
  const wasIgnored = selection(ignore, json ?? null);
  return reaches(json, query, (path) => !path.some((_, index) => wasIgnored(path.slice(0, index + 1))));
}

function unordersPinned({ recorded, expect, unordered = [] }: RequestStep, query: string): boolean {
  if (unordered.includes(query)) return false;
  return [recorded?.json, expect?.json].some((json) => {
    const wasUnordered = selection(unordered, json ?? null);
    return reaches(json, query, (path) => Array.isArray(valueAt(json, path)) && !wasUnordered(path));
  });
}

export const PIN_KEYS: Keys<PinKeys, RequestStep> = {
  expect: key({
    schema: expectation.optional().describe("What the answer must be. `record` never changes it."),
    read: readExpectation,
    policy: expected,
  }),
  recorded: key({
    schema: mapping(shapeOf(RECORDED_KEYS)).optional().describe("What `record` observed, and `verify` compares."),
    read: (raw, place) => readKeys(RECORDED_KEYS, raw, place),
    policy: {
      compare(base, branch, { context, base: free }) {
        if (!base) return [];
        if (!branch) return [lost("the recording", base)];
        return compareKeys(RECORDED_KEYS, { base, branch, context, prefix: "recorded ", free });
      },
    },
  }),
  capture: key({
    schema: z
      .record(variableName, words)
      .optional()
      .describe(
        "Values for later steps, as `vars.NAME`: a JSONPath, `header:NAME`, `cookie:NAME`, `field:NAME` for an HTML input or meta tag, or `effect:JSONPATH`, which `matching REGEX` may follow.",
      ),
    read: (raw, place) => mapValues(raw, (text) => readCapture(text, place)),
    policy: {
      compare: (was = {}, now = {}) =>
        Object.entries(was)
          .filter(([name, selector]) => now[name] !== selector)
          .map(([name, selector]) => lost(`the capture ${name}`, selector, now[name])),
    },
  }),
  ignore: key({
    schema: oneOrMore(words)
      .optional()
      .describe("Parts of `recorded` whose value may change: a JSONPath, `header:NAME` or `body`."),
    read: (queries, place) => queries.map((query) => readIgnored(query, place)),
    policy: {
      compare: (_, now = [], { base }) =>
        now
          .filter((query) => ignoresPinned(base, query))
          .map((query) => ({ what: `${query} was pinned and is now ignored` })),
    },
  }),
  unordered: key({
    schema: oneOrMore(words).optional().describe("JSONPaths of arrays whose order may change."),
    read: (queries, place) => queries.map((query) => readSelector(query, place)),
    policy: {
      compare: (_, now = [], { base }) =>
        now
          .filter((query) => unordersPinned(base, query))
          .map((query) => ({ what: `the order of ${query} was pinned and is now free` })),
    },
  }),
};

export function readPins(raw: RawMapping, place: Place): PinKeys {
  // A step may compare its answer with what it captures from it.
  const captured = Object.keys(raw.capture ?? {}).map((name) => `vars.${name}`);
  return readKeys(PIN_KEYS, raw, withNames(place, captured));
}
