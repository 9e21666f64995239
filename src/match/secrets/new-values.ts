/** Sorts the values of a body into those that its recording has a place for, and those that are new. */
import { describePath, isNumber, isObject, type Json, type JsonObject, type JsonPath } from "../../util/json.js";
import { jsonWithin, type Shape } from "./shape.js";

interface Position {
  /** In the body. Within a string that holds JSON, it is the string's. */
  path: JsonPath;
  /** Within that string. */
  inner?: JsonPath;
  /** The `where` of the addition that it is in. */
  addition?: string;
}

export interface NewValue extends Position {
  text: string;
  /** `key` is the name of a field of the object at this position. */
  kind: "string" | "number" | "bytes" | "key";
}

export interface SortedValues {
  fresh: NewValue[];
  old: Set<string>;
}

/** The bytes of a Node `Buffer` that went through `JSON.stringify`. */
function bytesOf({ type, data }: JsonObject): string | undefined {
  if (type !== "Buffer" || !Array.isArray(data) || !data.every((byte) => typeof byte === "number")) return undefined;
  const bytes = Buffer.from(data);
  return bytes.toString(bytes.every((byte) => byte >= 10 && byte < 127) ? "latin1" : "hex");
}

function into(at: Position, step: string | number): Position {
  return at.inner ? { ...at, inner: [...at.inner, step] } : { ...at, path: [...at.path, step] };
}

/** `additions` tell what the shape cannot: that one item of a list has gained a field which another had already. */
export function sortValues(body: Json, recorded: Shape, additions: ReadonlySet<string>): SortedValues {
  const sorted: SortedValues = { fresh: [], old: new Set() };

  function visitObject(object: JsonObject, shape: Shape | undefined, at: Position): void {
    const bytes = shape?.fields.has("data") ? undefined : bytesOf(object);
    if (bytes !== undefined) return void sorted.fresh.push({ ...at, text: bytes, kind: "bytes" });
    for (const [key, item] of Object.entries(object)) {
      const next = into(at, key);
      const where = at.inner || at.addition || additions.size === 0 ? "" : describePath(next.path);
      if (additions.has(where)) next.addition = where;
      const field = next.addition ? undefined : shape?.fields.get(key);
      if (!field) sorted.fresh.push({ ...at, addition: next.addition, text: key, kind: "key" });
      visit(item, field, next);
    }
  }

  function visitScalar(text: string, kind: NewValue["kind"], shape: Shape | undefined, at: Position): void {
    const isOld = shape?.hasValue || shape?.masks?.has(text);
    const inner = isOld && !shape?.inner ? undefined : jsonWithin(text);
    if (inner !== undefined) visit(inner, shape?.inner, { ...at, inner: at.inner ?? [] });
    else if (isOld) sorted.old.add(text);
    else sorted.fresh.push({ ...at, text, kind });
  }

  function visit(value: Json, shape: Shape | undefined, at: Position): void {
    if (typeof value === "string") visitScalar(value, "string", shape, at);
    else if (isNumber(value)) visitScalar(String(value), "number", shape, at);
    else if (shape?.isOpen) return;
    else if (Array.isArray(value)) for (const [index, item] of value.entries()) visit(item, shape, into(at, index));
    else if (isObject(value)) visitObject(value, shape, at);
  }

  visit(body, recorded, { path: [] });
  return sorted;
}
