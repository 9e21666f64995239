import { isObject } from "../../util/json.js";
import type { Part } from "../part.js";
import { assertionsOf } from "../schema/keywords.js";
import { covers, keyword, type Shape } from "./shape.js";

/** A constraint that the strict side has, and that the lax side relaxes or lacks. */
export interface Relaxed {
  name: string;
  strict: { text: string; at: Part };
  lax?: { text: string; at: Part };
}

interface Constraint {
  name: string;
  /** The type of value that it bears on. */
  on?: string;
  /** Whether a setting of `lax` holds a value to at least what a setting of `strict` does. */
  implies(lax: unknown, strict: unknown): boolean;
}

const same = (lax: unknown, strict: unknown): boolean => lax === strict;
const atLeast = (lax: unknown, strict: unknown): boolean => Number(lax) >= Number(strict);
const atMost = (lax: unknown, strict: unknown): boolean => Number(lax) <= Number(strict);

const CONSTRAINTS: Constraint[] = [
  {
    name: "format",
    implies: (lax, strict) => lax === strict || ["int32 int64", "float double"].includes(`${lax} ${strict}`),
  },
  { name: "pattern", on: "string", implies: same },
  { name: "minLength", on: "string", implies: atLeast },
  { name: "maxLength", on: "string", implies: atMost },
  { name: "multipleOf", on: "number", implies: (lax, strict) => Number.isInteger(Number(lax) / Number(strict)) },
  { name: "minimum", on: "number", implies: atLeast },
  { name: "exclusiveMinimum", on: "number", implies: atLeast },
  { name: "maximum", on: "number", implies: atMost },
  { name: "exclusiveMaximum", on: "number", implies: atMost },
  { name: "minItems", on: "array", implies: atLeast },
  { name: "maxItems", on: "array", implies: atMost },
  { name: "uniqueItems", on: "array", implies: same },
  { name: "minProperties", on: "object", implies: atLeast },
  { name: "maxProperties", on: "object", implies: atMost },
];

/** A bound can be kept by its exclusive or inclusive twin. */
const TWINS: Record<string, Pick<Constraint, "name" | "implies">> = {
  minimum: { name: "exclusiveMinimum", implies: atLeast },
  maximum: { name: "exclusiveMaximum", implies: atMost },
  exclusiveMinimum: { name: "minimum", implies: (lax, strict) => Number(lax) > Number(strict) },
  exclusiveMaximum: { name: "maximum", implies: (lax, strict) => Number(lax) < Number(strict) },
};

/** No general test tells whether a change to one of these relaxes a schema, so any change counts. */
const INTRICATE = [
  ...["not", "if", "then", "else", "contains", "minContains", "maxContains", "propertyNames"],
  ...["dependentRequired", "dependentSchemas", "dependencies", "$dynamicRef", "$recursiveRef", "extends", "disallow"],
];

const PROSE = ["title", "description", "example", "examples", "$comment"];

/** A schema as text, with references followed, and order and prose left out. */
function fingerprint(part: Part, depth = 0): string {
  const one = part.resolved();
  if (typeof one.value !== "object" || one.value === null) return JSON.stringify(one.value);
  if (depth > 6) return "…";
  const children = one.children().filter(({ key }) => one.key === "properties" || !PROSE.includes(key));
  const texts = children.map((child) => (isObject(one.value) ? child.key : "") + fingerprint(child, depth + 1));
  return `(${texts.sort().join()})`;
}

function settings(shape: Shape): (name: string) => { value: unknown; text: string; at: Part }[] {
  const all = shape.parts.map((part) => ({ part, own: assertionsOf(part) }));
  return (name) =>
    all
      .filter(({ own }) => name in own)
      .map(({ part, own }) => ({ value: own[name], text: JSON.stringify(own[name]), at: part.get(name) }));
}

export function relaxedConstraints(strictShape: Shape, laxShape: Shape): Relaxed[] {
  const [strictOf, laxOf] = [settings(strictShape), settings(laxShape)];
  const { type } = laxShape;
  // Where the values are listed, the lists say all that bounds and formats could.
  const isListed = type === "null" || (strictShape.values && laxShape.values);
  const plain = CONSTRAINTS.filter(({ on }) => !isListed && (!type || covers(on, type))).flatMap((constraint) => {
    const { name } = constraint;
    const keepers = [constraint, TWINS[name] ?? []].flat();
    return strictOf(name)
      .filter(({ value }) => value !== false && !(value === 0 && /^min[LIP]/.test(name)))
      .filter(({ value }) => !keepers.some((one) => laxOf(one.name).some((lax) => one.implies(lax.value, value))))
      .map((strict) => ({ name, strict, lax: laxOf(name)[0] }));
  });
  const intricate = INTRICATE.flatMap((name) => {
    const others = keyword(laxShape, name);
    return keyword(strictShape, name)
      .filter((part) => !others.some((other) => fingerprint(other) === fingerprint(part)))
      .map((at) => ({
        name: `its "${name}"`,
        strict: { text: "a rule", at },
        lax: others[0] && { text: "another", at: others[0] },
      }));
  });
  return [...plain, ...intricate];
}
