/** The fields that a pattern has, with the items of each list taken together, so that length and order do not count. */
import { jsonIn } from "../../core/parse-json.js";
import { isPlaceholder, renderText, type Scope, soleName } from "../../core/template.js";
import { isNumber, isObject, type Json } from "../../util/json.js";
import { isMasked } from "./values.js";

export interface Shape {
  fields: Map<string, Shape>;
  /** The JSON that a string here holds. */
  inner?: Shape;
  /** Whether a string or a number is pinned here. `null` and `***` are none, so a secret in their place is new. */
  hasValue?: true;
  /** The texts here that pin no value. */
  masks?: Set<string>;
  /** A name stands here that may be a whole object, so nothing below can be called new. */
  isOpen?: true;
}

/** The object or list that the text is the JSON of. */
export function jsonWithin(text: string): Json | undefined {
  return /^\s*[[{]/.test(text) ? jsonIn(text) : undefined;
}

function addText(shape: Shape, pattern: string, scope: Scope): void {
  const name = soleName(pattern);
  if (name !== undefined && (name === "any.value" || !isPlaceholder(name))) shape.isOpen = true;
  if (isMasked(pattern) && !pattern.includes("${{")) shape.masks = (shape.masks ?? new Set<string>()).add(pattern);
  else shape.hasValue = true;
  const inner = jsonWithin(pattern);
  if (inner !== undefined) shape.inner = shapeOf(inner, scope, shape.inner);
}

/** Adds to `shape`, if that is given. */
export function shapeOf(pattern: Json, scope: Scope, shape: Shape = { fields: new Map() }): Shape {
  if (typeof pattern === "string") addText(shape, pattern, scope);
  else if (isNumber(pattern)) shape.hasValue = true;
  else if (Array.isArray(pattern)) for (const item of pattern) shapeOf(item, scope, shape);
  else if (isObject(pattern)) {
    for (const [key, item] of Object.entries(pattern)) {
      const name = renderText(key, scope);
      shape.fields.set(name, shapeOf(item, scope, shape.fields.get(name)));
    }
  }
  return shape;
}

/** Whether `wider` has a field, or a value, where `shape` has none. */
export function goesBeyond(wider: Shape, shape: Shape | undefined): boolean {
  if (!shape || (wider.hasValue && !shape.hasValue)) return true;
  if (wider.inner && goesBeyond(wider.inner, shape.inner)) return true;
  return [...wider.fields].some(([name, field]) => goesBeyond(field, shape.fields.get(name)));
}
