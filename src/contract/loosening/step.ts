/**
 * Compares one level of two schemas. Callers lose when a response may hold more than before, or a request less, so
 * the base is the strict side for responses and the branch is for requests.
 */
import { describePath } from "../../util/json.js";
import type { Part } from "../part.js";
import { type Direction, hiddenBy } from "../schema/keywords.js";
import { isParent, isSameSchema, subtypesOf, takesIn } from "../schema/subtypes.js";
import { relaxedConstraints } from "./constraints.js";
import { keyword, membersOf, type Shape } from "./shape.js";

/** The same field in both documents. */
export interface Pair {
  direction: Direction;
  /** `$.items[*].sku`. */
  path: string;
  base: Part[];
  branch: Part[];
  /** Where to point in the branch, if it has no schema here. */
  at: Part;
}

export interface Change {
  path: string;
  /** What follows the field's name. */
  text: string;
  /** In the branch. */
  at: Part;
}

export interface Step {
  changes: Change[];
  /** The fields one level down. */
  deeper: Pair[];
}

/** Puts the strict side first. */
export function strictFirst<T>(direction: Direction, base: T, branch: T): [T, T] {
  return direction === "response" ? [base, branch] : [branch, base];
}

export function compareShapes(pair: Pair, base: Shape, branch: Shape): Step {
  const { direction, path } = pair;
  const [strict, lax] = strictFirst(direction, base, branch);
  const step: Step = { changes: [], deeper: [] };
  for (const { name, ...sides } of relaxedConstraints(strict, lax)) {
    const [before, after] = strictFirst(direction, sides.strict, sides.lax);
    const text = `has ${name} changed from ${before?.text ?? "none"} to ${after?.text ?? "none"}`;
    step.changes.push({ path, text, at: after?.at ?? branch.at });
  }
  if (!lax.type || lax.type === "object") {
    compareProperties(pair, base, branch, step);
    compareSubtypes(pair, base, branch, step);
  }
  if (!lax.type || lax.type === "array") {
    for (const name of ["items", "additionalItems", "unevaluatedItems"]) {
      descend(pair, "[*]", schemasUnder(base, name), schemasUnder(branch, name), branch, step);
    }
    const [before, after] = [membersOf(base, "prefixItems"), membersOf(branch, "prefixItems")];
    for (const index of new Set([...before.keys(), ...after.keys()])) {
      descend(pair, `[${index}]`, before.get(index) ?? [], after.get(index) ?? [], branch, step);
    }
  }
  return step;
}

function schemasUnder(shape: Shape, name: string): Part[] {
  return keyword(shape, name).flatMap((part) => (Array.isArray(part.value) ? part.children() : part));
}

function descend(pair: Pair, suffix: string, base: Part[], branch: Part[], around: Shape, step: Step): void {
  if (base.length + branch.length === 0) return;
  step.deeper.push({ ...pair, path: pair.path + suffix, base, branch, at: branch[0] ?? around.at });
}

/** A subtype is reached through its parent's discriminator, and through no reference. */
function compareSubtypes(pair: Pair, base: Shape, branch: Shape, step: Step): void {
  const subtypes = ({ parts }: Shape): Map<string, Part> =>
    new Map(parts.filter(isParent).flatMap((parent) => [...subtypesOf(parent)]));
  const [before, after] = [subtypes(base), subtypes(branch)];
  const own = [...before.values()].filter((one) => base.parts.some(({ value }) => value === one.resolved().value));
  for (const [tag, old] of before) {
    // Those that the shape is made of are being compared, and their siblings are no values of it.
    if (own.some((one) => isSameSchema(one, old) || (!isParent(one.resolved()) && !takesIn(old, one)))) continue;
    const now = after.get(tag);
    if (now) descend(pair, "", [old], [now], branch, step);
    else step.changes.push({ path: pair.path, text: `no longer has the subtype ${tag}`, at: branch.at });
  }
}

function suffixOf(name: string): string {
  return describePath([name]).slice(1);
}

function compareProperties(pair: Pair, base: Shape, branch: Shape, step: Step): void {
  const { direction, path } = pair;
  const [before, after] = [membersOf(base, "properties"), membersOf(branch, "properties")];
  const hidden = (schemas: Part[] = []): Part | undefined =>
    schemas.map((one) => hiddenBy(one, direction)).find(Boolean);
  const gone = new Set<string>();
  for (const [name, schemas] of before) {
    if (hidden(schemas)) continue;
    const now = after.get(name);
    const hider = hidden(now);
    if (now && !hider) {
      descend(pair, suffixOf(name), schemas, now, branch, step);
      continue;
    }
    gone.add(name);
    const at = hider ?? keyword(branch, "properties")[0] ?? branch.at;
    step.changes.push({ path: path + suffixOf(name), text: hider ? `is now ${hider.key}` : "was removed", at });
  }

  const required = (shape: Shape, properties: Map<string, Part[]>): string[] =>
    keyword(shape, "required")
      .flatMap((list) => list.texts())
      .filter((name) => !hidden(properties.get(name)));
  const [strict, lax] = strictFirst(direction, required(base, before), required(branch, after));
  for (const name of new Set(strict)) {
    if (lax.includes(name) || gone.has(name)) continue;
    const text = direction === "response" ? "is no longer required" : "is now required";
    const at = keyword(branch, "required").find(({ value }) => Array.isArray(value)) ?? branch.at;
    step.changes.push({ path: path + suffixOf(name), text, at });
  }

  const others = (shape: Shape): Part[] => [
    ...keyword(shape, "additionalProperties"),
    ...keyword(shape, "unevaluatedProperties"),
  ];
  descend(pair, ".*", others(base), others(branch), branch, step);
  const patterns = membersOf(branch, "patternProperties");
  for (const [pattern, schemas] of membersOf(base, "patternProperties")) {
    descend(pair, `[/${pattern}/]`, schemas, patterns.get(pattern) ?? [], branch, step);
  }
}
