import type { Concealed } from "../core/concealer.js";
import type { Scope } from "../core/template.js";
import type { Expectation, Recorded, RequestStep } from "../model/drill.js";
import type { Difference } from "../model/history.js";
import { sha256 } from "../util/digest.js";
import { describeDuration } from "../util/duration.js";
import { type Answer, type Body, describeAnswer, type Response } from "../util/http.js";
import { type Json, stringifyJson } from "../util/json.js";
import { checkAbsent } from "./absent.js";
import { compareHeaders, isPinnedHeader } from "./headers.js";
import { compareJson, isAddition, type JsonMatch } from "./json.js";
import { namesDependency } from "./naming.js";
import { compareLines } from "./text-lines.js";
import { containsText } from "./text-pattern.js";

export type Pins = Pick<RequestStep, "expect" | "recorded" | "ignore" | "unordered">;

export interface MatchContext {
  scope: Scope;
  /** The words by which a body may name the dependency. */
  wordsOf(dependency: string): string[];
  /** The answer to the same request with no fault on. */
  healthy?: Body;
}

export interface Comparison {
  differences: Difference[];
  /** Fields that the response has and `recorded` does not. They do not fail the step. */
  additions: Difference[];
  /** What the response has that `expect.absent` forbids. */
  concealed?: Concealed;
}

/** Holds an answer against everything that a step pins, but for `needs` and `queries`, which the engine observes. */
export function compareAnswer(pins: Pins, answer: Answer, context: MatchContext): Comparison {
  if (answer.status === null) {
    const wanted = String(pins.expect?.status ?? pins.recorded?.status ?? "an answer");
    return { differences: [{ where: "status", wanted, got: describeAnswer(answer) }], additions: [] };
  }
  const { defect } = answer.body;
  const absent = pins.expect?.absent && checkAbsent(pins.expect.absent, answer);
  const expected = [
    ...(pins.expect ? compareExpected(pins.expect, answer, context, pins.unordered) : []),
    ...(absent?.differences ?? []),
  ];
  const recorded = pins.recorded ? compareRecorded(pins.recorded, answer, { ...pins, scope: context.scope }) : [];
  const said = new Set(expected.map(({ where }) => where));
  return {
    differences: [
      ...(defect ? [{ where: "body", wanted: "a well-formed body", got: defect }] : []),
      ...expected,
      ...recorded
        .filter((difference) => !isAddition(difference) && !said.has(difference.where))
        .map((difference) => ({ ...difference, isFromRecording: true })),
    ],
    additions: recorded.filter(isAddition),
    ...(absent && { concealed: absent.concealed }),
  };
}

function compareStatus(wanted: number | undefined, { status }: Response): Difference[] {
  return wanted === undefined || wanted === status ? [] : [{ where: "status", wanted: `${wanted}`, got: `${status}` }];
}

function showBody({ text, bytes }: Body): string {
  return text === undefined ? `${bytes.length} bytes that are not text` : text || "(empty)";
}

function compareBodyJson(pattern: Json | undefined, body: Body, match: JsonMatch): Difference[] {
  if (pattern === undefined) return [];
  if (body.json !== undefined) return compareJson(pattern, body.json, match);
  return [{ where: "body", wanted: stringifyJson(pattern), got: showBody(body), hint: "The body is not JSON." }];
}

function compareExpected(
  expect: Expectation,
  response: Response,
  context: MatchContext,
  unordered?: string[],
): Difference[] {
  const { scope, wordsOf, healthy } = context;
  const { body, ms } = response;
  const { maxLatency = Infinity, contains = [], names = [] } = expect;
  return [
    ...compareStatus(expect.status, response),
    ...compareHeaders(expect.headers ?? {}, response.headers, { scope, wholeCookies: false }),
    ...compareBodyJson(expect.json, body, { scope, unordered }).filter((difference) => !isAddition(difference)),
    ...contains
      .filter((pattern) => !containsText(pattern, body.text ?? "", scope))
      .map((wanted) => ({ where: "contains", wanted, got: showBody(body) })),
    ...names
      .filter((name) => !namesDependency(body, healthy, wordsOf(name)))
      .map((name) => ({ where: "names", wanted: `a body that says ${name} is failing`, got: showBody(body) })),
    ...(ms > maxLatency
      ? [{ where: "latency", wanted: `at most ${describeDuration(maxLatency)}`, got: describeDuration(ms) }]
      : []),
  ];
}

/** A recording that lists no headers at all was written by hand, and asks for none. */
function addedHeaders({ headers: pinned }: Recorded, { headers }: Response, ignore: string[]): Difference[] {
  const isNew = (name: string): boolean =>
    !!pinned && !Object.hasOwn(pinned, name) && !ignore.includes(`header:${name}`);
  return headers
    .filter(([name]) => isPinnedHeader(name) && isNew(name))
    .map(([name, got]) => ({ where: `header ${name}`, got }));
}

/** Additions are among the result. */
export function compareRecorded(recorded: Recorded, response: Response, match: JsonMatch): Difference[] {
  const { scope, ignore = [] } = match;
  const headers = Object.entries(recorded.headers ?? {}).filter(([name]) => !ignore.includes(`header:${name}`));
  const head = [
    ...compareStatus(recorded.status, response),
    ...compareHeaders(Object.fromEntries(headers), response.headers, { scope, wholeCookies: true }),
    ...addedHeaders(recorded, response, ignore),
  ];
  if (ignore.includes("body")) return head;
  const hash = recorded.sha256 && sha256(response.body.bytes);
  return [
    ...head,
    ...compareBodyJson(recorded.json, response.body, match),
    ...(recorded.text === undefined ? [] : compareText(recorded.text, response.body, scope)),
    ...(hash === recorded.sha256 ? [] : [{ where: "body sha256", wanted: recorded.sha256, got: hash }]),
  ];
}

function compareText(pattern: string, body: Body, scope: Scope): Difference[] {
  if (body.text === undefined) return [{ where: "body", wanted: pattern, got: showBody(body) }];
  return compareLines(pattern, body.text, scope);
}
