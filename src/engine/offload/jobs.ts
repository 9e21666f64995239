/** The work whose time grows with the size of a body. Each job is a pure function of plain data, so it runs on any thread. */

import type { Span } from "../../core/errors.js";
import { LIMITS } from "../../core/limits.js";
import { checkJson } from "../../core/parse-json.js";
import type { Scope } from "../../core/template.js";
import { isAddition } from "../../match/json.js";
import { gistOf, statementsOf } from "../../match/naming.js";
import { type Comparison, compareAnswer, compareRecorded, type Pins } from "../../match/response.js";
import { type FoundSecrets, findSecrets, type SecretSearch } from "../../match/secrets/exposure.js";
import type { DependencyConfig } from "../../model/config.js";
import type { RequestStep } from "../../model/drill.js";
import type { Difference } from "../../model/history.js";
import type { Answer, Body, HeaderList, Response } from "../../util/http.js";
import type { JsonObject } from "../../util/json.js";
import { scopeOf, type Values } from "../../world/names.js";
import { takeCaptures } from "../client/captures.js";
import { decodeBody, type Outline } from "../client/http/body.js";
import type { CookieList } from "../client/http/cookies.js";
import { type Payload, type Written, writtenPayload } from "../client/http/written-payload.js";

/** What a scope is made of. */
export interface Names {
  values: Values;
  env: NodeJS.ProcessEnv;
  at: Span;
}

export interface Examination {
  pins: Pins & Pick<RequestStep, "capture">;
  answer: Answer;
  healthy?: Body;
  cookies: CookieList;
  /** What the `effect:` captures found, by their names. */
  fromEffects?: JsonObject;
  dependencies: Pick<DependencyConfig, "name" | "words">[];
  names: Names;
}

export interface Examined extends Comparison {
  vars: Values;
  /** Whether every capture found its value. */
  isCaptured: boolean;
}

function outline({ raw, headers }: { raw: Buffer; headers: HeaderList }): Outline {
  const { bytes, defect, contentType, numbers } = decodeBody(raw, headers, LIMITS.responseBytes, checkJson);
  return { bytes, defect, contentType, numbers };
}

function examine({ pins, answer, healthy, cookies, fromEffects, dependencies, names }: Examination): Examined {
  const { vars, missing } = takeCaptures(pins.capture ?? {}, answer, cookies, fromEffects);
  const scope = scopeOf({ ...names.values, ...vars }, names.env, names.at);
  const wordsOf = (name: string): string[] => dependencies.find((dependency) => dependency.name === name)?.words ?? [];
  const { differences, ...rest } = compareAnswer(pins, answer, { scope, wordsOf, healthy });
  const uncaptured = answer.status === null ? [] : missing;
  return { vars, isCaptured: missing.length === 0, differences: [...differences, ...uncaptured], ...rest };
}

/** For a recording that binds nothing, and so may use a name that has no value any more. */
function lenientScope({ values, env, at }: Names): Scope {
  const scope = scopeOf(values, env, at);
  return (name) => {
    try {
      return scope(name);
    } catch {
      return "";
    }
  };
}

function additions({ pins, answer, names }: { pins: Pins; answer: Response; names: Names }): Difference[] {
  if (!pins.recorded) return [];
  return compareRecorded(pins.recorded, answer, { ...pins, scope: lenientScope(names) }).filter(isAddition);
}

function secrets({
  body: { json },
  names,
  ...search
}: SecretSearch & { body: Body; names: Names }): FoundSecrets | undefined {
  return json === undefined ? undefined : findSecrets(json, search, lenientScope(names));
}

function render({ written, names: { values, env, at } }: { written: Written; names: Names }): Payload | undefined {
  return writtenPayload(written, scopeOf(values, env, at));
}

function sameGist([a, b]: [Body, Body]): boolean {
  return gistOf(a) === gistOf(b);
}

function statements({ body, wordLists }: { body: Body; wordLists: string[][] }): string[][] {
  return wordLists.map((words) => statementsOf(body, words));
}

export const JOBS = { outline, examine, additions, secrets, render, sameGist, statements };

export type JobName = keyof typeof JOBS;
export type InputOf<Name extends JobName> = Parameters<(typeof JOBS)[Name]>[0];
export type OutputOf<Name extends JobName> = ReturnType<(typeof JOBS)[Name]>;
