import type { Part } from "../part.js";
import { describeType, isNullable } from "../schema/keywords.js";
import { isNamedSchema } from "../schema/subtypes.js";
import { covers, keyword, type Shape, shapesOf } from "./shape.js";
import { type Change, compareShapes, type Pair, type Step, strictFirst } from "./step.js";

/** How many levels down two alternatives are compared to tell which of them a third one stands for. */
const LOOKAHEAD = 4;

/** Compares schemas breadth first. Each pair is compared once, so a shared or recursive schema is reported once. */
export class SchemaComparison {
  readonly #ids = new Map<unknown, number>();
  readonly #done = new Set<string>();

  changes(start: Pair): Change[] {
    const changes: Change[] = [];
    const queue = [start];
    for (const pair of queue) {
      const key = `${pair.direction} ${this.#identify(pair.base)} ${this.#identify(pair.branch)}`;
      if (this.#done.has(key)) continue;
      this.#done.add(key);
      const step = compare(pair, LOOKAHEAD);
      changes.push(...step.changes);
      queue.push(...step.deeper);
    }
    return changes;
  }

  #identify(schemas: Part[]): string {
    const ids = schemas.map((schema) => {
      const bare = schema.children().length === 1 && !isNullable(schema) ? (schema.target() ?? schema) : schema;
      // `true` and `false` have no identity of their own.
      const identity = typeof bare.value === "boolean" ? `${bare.value} ${bare.source.file} ${bare.path}` : bare.value;
      if (!this.#ids.has(identity)) this.#ids.set(identity, this.#ids.size);
      return this.#ids.get(identity);
    });
    return ids.join();
  }
}

function describeTypes(shapes: Shape[]): string {
  const types = new Set(shapes.map(({ type }) => (type ? describeType(type) : "anything")));
  return [...types].sort().join(" or ") || "not allowed";
}

/** Every shape of the lax side must have one on the strict side that allows as much. */
function compare(pair: Pair, lookahead: number): Step {
  const { direction, path } = pair;
  const [base, branch] = [shapesOf(pair.base, pair.at), shapesOf(pair.branch, pair.at)];
  const [strict, lax] = strictFirst(direction, base, branch);
  const widens = direction === "response";
  const step: Step = { changes: [], deeper: [] };
  const report = (text: string, at: Part = pair.at): void => void step.changes.push({ path, text, at });

  for (const shape of lax) {
    // Naming the type that a request's schema had only implied turns no caller away.
    const implied = !widens && !shape.type && shape.parts.length > 0;
    const candidates = strict.filter(
      ({ type }) => covers(type, shape.type) || (implied && type === impliedType(shape)),
    );
    const inBranch = widens ? shape : (candidates[0] ?? branch[0]);
    if (candidates.length === 0) {
      if (shape.type === "null") report(widens ? "may now be null" : "may no longer be null", inBranch?.at);
      else report(`was ${describeTypes(base)}, and is now ${describeTypes(branch)}`, inBranch?.at);
      continue;
    }

    if (candidates.every(({ values }) => values)) {
      const extra = shape.values?.filter((value) => !candidates.some(({ values }) => values?.includes(value)));
      const at = (inBranch && keyword(inBranch, "enum")[0]) ?? inBranch?.at;
      if (!extra) report(widens ? "is no longer held to a list of values" : "is now held to a list of values", at);
      else if (extra.length > 0) report(`may ${widens ? "now" : "no longer"} be ${extra.sort().join(" or ")}`, at);
    }
    const steps = preferNamesakes(shape, candidates).map((one) =>
      compareShapes(pair, ...strictFirst(direction, one, shape)),
    );
    const best = nearest(steps, lookahead);
    step.changes.push(...(best?.changes ?? []));
    step.deeper.push(...(best?.deeper ?? []));
  }
  return step;
}

function impliedType(shape: Shape): string | undefined {
  if (keyword(shape, "properties").length > 0) return "object";
  return keyword(shape, "items").length > 0 ? "array" : undefined;
}

/** Alternatives that refer to schemas of the same names stand for each other. */
function preferNamesakes(shape: Shape, candidates: Shape[]): Shape[] {
  const namesOf = ({ parts }: Shape): string =>
    parts
      .filter(isNamedSchema)
      .map(({ key }) => key)
      .join();
  const names = namesOf(shape);
  const namesakes = candidates.filter((candidate) => namesOf(candidate) === names);
  return names && namesakes.length > 0 ? namesakes : candidates;
}

/** The step with the fewest changes, looking further down only while there is a tie. */
function nearest(steps: Step[], lookahead: number): Step | undefined {
  let tied = steps;
  for (let depth = Math.min(1, lookahead); depth <= lookahead && tied.length > 1; depth++) {
    const counts = tied.map((step) => countChanges(step, depth));
    tied = tied.filter((_, index) => counts[index] === Math.min(...counts));
  }
  return tied[0];
}

function countChanges({ changes, deeper }: Step, depth: number): number {
  if (depth === 0) return changes.length;
  return deeper.reduce((sum, pair) => sum + countChanges(compare(pair, depth - 1), depth - 1), changes.length);
}
