/**
 * Walks a schema and a value together. Compiling an operation's whole schema would pull in most of a large document,
 * where everything refers to everything; the walk reads only the schemas that the value reaches. On such a document
 * Ajv's compiler overflows the stack, and @hyperjump/json-schema and json-schema-library are slower than the walk.
 * docs/figures.md has the times.
 */
import { UsageError } from "../../core/errors.js";
import { isObject } from "../../util/json.js";
import type { Part } from "../part.js";
import { checkAssertions } from "./assertions.js";
import { checkCombinations } from "./combinations.js";
import { checkSubtype } from "./discriminator.js";
import { checkDraft3, checkRequiredFlags } from "./draft-3.js";
import { checkDynamicReferences } from "./dynamic.js";
import { conjuncts, type Direction, hiddenBy, isBareReference, isNullable } from "./keywords.js";
import { checkDependents, checkItems, checkProperties, checkUnevaluated } from "./members.js";
import { fails, type Problem } from "./problem.js";
import { reportUnchecked } from "./unchecked.js";
import type { Outcome, Visit } from "./visit.js";

/** By a member of the value and then by a schema, what was found. */
type Memory = Map<object, Map<unknown, { resources: Part[]; problems: Problem[] }>>;

interface Position extends Pick<Visit, "data" | "path" | "direction" | "around" | "resources"> {
  /** Kept below a choice. Where each alternative leads on to the same schema, the time would double at each level. */
  memory?: Memory;
}

const CHECKS = [
  ...[checkOwn, reportUnchecked, checkRequiredFlags, checkProperties, checkDependents, checkItems],
  ...[checkDynamicReferences, checkCombinations, checkDraft3, checkSubtype, checkUnevaluated],
];

/** Every way in which `data` (plain JSON) breaks `schema`. An absent schema allows everything. */
export function validate(schema: Part, data: unknown, direction: Direction): Problem[] {
  return walk(schema, { data, path: [], direction, around: [], resources: [] }).problems;
}

function walk(schema: Part, position: Position): Outcome {
  const { data, path, around } = position;
  const problems: Problem[] = schema.value === false ? [{ path, at: schema, text: "is not allowed" }] : [];
  if (typeof schema.value === "boolean" || !schema.exists || schema.value === null) {
    return { problems, evaluated: new Set() };
  }
  if (!isObject(schema.value)) throw schema.error("A schema must be a mapping, such as { type: string }.");
  // A subtype takes in the parent that led to it. The parent is being checked, but its properties count here too.
  if (around.some(({ value }) => value === schema.value)) {
    const properties = conjuncts(schema).flatMap((one) => one.get("properties").children());
    return { problems, evaluated: new Set(properties.map(({ key }) => key)) };
  }

  const visit = begin(schema, position);
  const target = schema.target();
  if (target) visit.include(visit.attempt(target));
  if (!isBareReference(schema)) for (const check of CHECKS) check(visit);
  else if (Object.keys(schema.value).length > 1) warnOfSiblings(visit, position);
  return data === null && fails(visit.problems) ? { ...visit, problems: refusedNull(visit) } : visit;
}

function walkMember(schema: Part, position: Position): Problem[] {
  const { data, memory, resources } = position;
  if (!memory || typeof data !== "object" || data === null || !isObject(schema.value)) {
    return walk(schema, position).problems;
  }
  const known = memory.get(data)?.get(schema.value);
  if (
    known?.resources.length === resources.length &&
    known.resources.every(({ value }, at) => value === resources[at]?.value)
  ) {
    return known.problems;
  }
  const { problems } = walk(schema, position);
  memory.set(data, (memory.get(data) ?? new Map()).set(schema.value, { resources, problems }));
  return problems;
}

function begin(schema: Part, { data, path, direction, around, resources: outer, memory: kept }: Position): Visit {
  const memory: Memory | undefined = kept ?? (schema.read("oneOf") || schema.read("anyOf") ? new Map() : undefined);
  const { resource } = schema.scope;
  const resources = outer.some(({ value }) => value === resource.value) ? outer : [...outer, resource];
  const problems: Problem[] = [];
  const evaluated: Outcome["evaluated"] = new Set();
  return {
    schema,
    data,
    path,
    direction,
    around,
    resources,
    problems,
    evaluated,
    attempt: (other) => walk(other, { data, path, direction, around: [...around, schema], resources, memory }),
    inspect: (other, key, value) =>
      walkMember(other, { data: value, path: [...path, key], direction, around: [], resources, memory }),
    holds(found) {
      for (const problem of found) if (problem.unchecked) problems.push(problem);
      return !fails(found);
    },
    include(outcome) {
      for (const problem of outcome.problems) problems.push(problem);
      for (const key of outcome.evaluated) evaluated.add(key);
    },
  };
}

function checkOwn({ schema, data, path, direction, around, problems }: Visit): void {
  problems.push(
    ...checkAssertions(schema, data, path).filter((one) => !isExcused(one, [schema, ...around], direction)),
  );
}

/** Keywords that the dialect ignores beside a `$ref` are reported where the value breaks them. */
function warnOfSiblings({ schema, data, problems }: Visit, position: Position): void {
  if (fails(problems) || (data === null && isNullable(schema))) return;
  const siblings = begin(schema, position);
  try {
    for (const check of CHECKS) check(siblings);
  } catch (error) {
    // What is ignored need not be valid.
    if (!(error instanceof UsageError)) throw error;
  }
  const next = "Move the $ref into an allOf, so that the keywords beside it count.";
  for (const problem of siblings.problems.filter(({ warning }) => !warning)) {
    problems.push({
      ...problem,
      text: `${problem.text}, by a keyword that is ignored beside $ref`,
      warning: true,
      next,
    });
  }
}

/** A required property that is `readOnly` is required in responses only, and a `writeOnly` one in requests only. */
function isExcused({ at, path }: Problem, schemas: Part[], direction: Direction): boolean {
  if (at.parent?.key !== "required") return false;
  const name = String(path.at(-1));
  return schemas.flatMap((one) => conjuncts(one)).some((one) => hiddenBy(one.get("properties").get(name), direction));
}

/** Generators put `nullable` beside `$ref`, `allOf` and `enum`, where it does nothing. The intent is plain. */
function refusedNull({ schema, path, problems }: Visit): Problem[] {
  if (isNullable(schema)) {
    const text = "is null, which nullable does not strictly allow beside $ref, allOf, oneOf, anyOf or enum";
    const next = "Make the schema that is referred to nullable, or list null in the enum.";
    return [{ path, at: schema, warning: true, text, next }];
  }
  if (schema.read("nullable") !== true) return problems;
  const next = 'Add "null" to the list of types, such as type: [string, "null"].';
  return [{ path, at: schema.get("nullable"), text: "is null, and nullable has no effect in OpenAPI 3.1", next }];
}
